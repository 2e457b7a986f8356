// Tests that extraction and the scripts in a page both make. Each runs in the page, so it uses nothing outside itself.

/** Whether a text says only that something is loading. */
export function isLoadingText(text: string): boolean {
  return /^\W*((still |now )?loading|please wait|one moment|fetching|redirecting|chargement|cargando|carregando|caricamento|wird geladen|lädt|загрузка|加载中|正在加载|読み込み中|로딩)(.{0,40}(\.\.\.|…)|.{0,12})$/i.test(
    text,
  );
}

/** Whether an id, class, title or URL names an advert, or a widget for comments, sharing or signing up. */
export function isWidgetName(names: string): boolean {
  const words = names
    .slice(0, 500)
    .replace(/(^|\s)(has|with|no|tag|category)-\S+/g, " ")
    .replace(/([a-z])(?=[A-Z])/g, "$1 ")
    .replace(/[^a-z]+/gi, " ");
  return /\b(ads?|ad(vert|serv|slot|unit|sense|system|frame|form|nxs|thrive|box|container)\w*|anzeige|werbung|sponsor\w*|affiliate|banners?|promo\w*|gpt|dfp|mpu|aswift|safeframe|doubleclick|googlesyndication|criteo|taboola|outbrain|teads|ezoic|comments?|disqus|respond|likes?|share|sharing|sharedaddy|social|follow|related\w*|recommend\w*|newsletters?|subscribe|signup|paywall|piano|consent|cookies?|(re|h)?captcha|turnstile|feedback|sidebar|footer|menu|toc|modal|popup)\b/i.test(
    words,
  );
}
