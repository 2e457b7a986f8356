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

/** It describes the forms of every page that is read to Google, and goes on trying while the browser is idle. */
const FORM_REPORTS = "AutofillServerCommunication";

const OFF = [...OFF_FOR_BACKEND, ...WEB_TOOLBAR, FRESH_FRAMES, FORM_REPORTS];

export const DISABLED_FEATURES = `--disable-features=${OFF.join()}`;
