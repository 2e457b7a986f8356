import * as searchwright from "searchwright";
import * as testing from "searchwright/testing";
import use from "./use.cjs";

await use(searchwright, testing);
