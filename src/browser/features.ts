/**
 * patchright's own list. Chromium reads only the last `--disable-features`, so ours has to repeat it.
 * `ThirdPartyStoragePartitioning` is left on: without it, `localStorage` throws in cross-site frames.
 */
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

const OFF = [
  ...OFF_FOR_BACKEND,
  ...WEB_TOOLBAR,
  // Describes every page's forms to Google, and keeps retrying while the browser is idle.
  "AutofillServerCommunication",
  // Tries https first, so that sites with only http fail on port 443.
  "HttpsFirstBalancedModeAutoEnable",
  // Chrome on macOS clones its app bundle at launch, and leaves the clone behind when it is killed.
  "MacAppCodeSignClone",
  // Gives every page a new frame host, which adds about a fifth to a load.
  "RenderDocument",
  // Makes loopback connections, such as those to the guard's proxy, fail now and then on Windows.
  "TcpPortRandomizationWin",
  // Edge would sign a new profile in with the Windows account.
  "msImplicitSignin",
];

export const DISABLED_FEATURES = `--disable-features=${OFF.join()}`;
