/** Class names and URL shapes that belong to one platform. All other rules use words that many sites share. */
export const PLATFORM = {
  /** Jetpack, AddThis, Google ads (2), Outbrain, Taboola, MediaWiki (3), DocBook (2) */
  sitePart:
    "sharedaddy addthis adsense dfp outbrain taboola editsection catlinks printfooter navheader navfooter",
  /** Disqus, WordPress (2) */
  comments: "disqus commentlist respond",
  /** Review widgets: Yotpo, Bazaarvoice, Judge.me, Okendo, Trustpilot */
  reviews: "yotpo bazaarvoice jdgm okendo trustpilot",
  /** Discourse, Hacker News, Simple Machines, GitHub, Reddit, XenForo */
  postBody: String.raw`cooked commtext msg-\d+ markdown-body usertext-body bb-wrapper`,
  /** Hacker News */
  postAuthor: "hnuser",
  /** phpBB (2), XenForo */
  postControls: String.raw`postprofile sig\d* expand-link`,
  /** phpBB, vBulletin, Invision, Simple Machines and MyBB, Discuz, Hacker News */
  threadUrl: /viewtopic|showthread|showtopic|[?&](topic|tid)=|\/thread-|\/item\?id=/i,
  forumGenerator: /discourse|vbulletin|phpbb/i,
};
