/** Chromium heeds only the last `--disable-features`, so ours has to repeat those that the backend relies on. */
const OFF_FOR_BACKEND = [
  "AutoDeElevate",
  "AvoidUnnecessaryBeforeUnloadCheckSync",
  "BlockOriginHeaderModificationOnRedirect",
  "DestroyProfileOnBrowserClose",
  "DialMediaRouteProvider",
  "GlobalMediaControls",
  "HttpsUpgrades",
  "LensOverlay",
  "MediaRouter",
  "OptimizationHints",
  "PaintHolding",
  "ThirdPartyStoragePartitioning",
  "Translate",
  "msEdgeUpdateLaunchServicesPreferredVersion",
  "msForceBrowserSignIn",
];

/** Parts of the toolbar that are web pages. Each window would spend most of a second of CPU on loading them. */
const WEB_TOOLBAR = [
  "InitialWebUI",
  "PreloadTopChromeWebUI",
  "WebUIOmniboxAimPopup",
  "WebUIOmniboxFullPopup",
  "WebUIOmniboxPopup",
  "WebUIReloadButton",
];

/** With this on, every page gets a new frame host, which adds about a fifth to a load. Pages cannot tell. */
const FRESH_FRAMES = "RenderDocument";

export const DISABLED_FEATURES = `--disable-features=${[...OFF_FOR_BACKEND, ...WEB_TOOLBAR, FRESH_FRAMES].join()}`;
