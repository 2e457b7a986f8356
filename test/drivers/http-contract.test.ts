import { http } from "searchwright";
import { driverContract } from "../support/driver-contract.js";

driverContract("http()", http, { bytes: true, guardsRedirects: true, request: true });
