require("./use.cjs")(require("searchwright"), require("searchwright/testing"), require("searchwright/tools"));
