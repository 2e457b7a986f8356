import * as searchwright from "searchwright";
import * as testing from "searchwright/testing";
import * as tools from "searchwright/tools";
import use from "./use.cjs";

await use(searchwright, testing, tools);
