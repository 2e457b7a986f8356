import { stealth } from "searchwright";
import { driverContract } from "../support/driver-contract.js";

const abilities = { bytes: true, guardsRedirects: true, request: true, styles: true };

driverContract("stealth", () => stealth(), abilities);
driverContract("stealth on rebrowser", () => stealth({ backend: "rebrowser" }), abilities);
