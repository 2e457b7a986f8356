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

export const DISABLED_FEATURES = `--disable-features=${[...OFF_FOR_BACKEND, ...WEB_TOOLBAR].join()}`;
