/** The stock phrases of sites, in the most common languages. Each line holds alternatives, as does ` | `. */
const alternatives = (phrases: string): string => `(?:${phrases.trim().replace(/\s*\n\s*| \| /g, "|")})`;
const wholly = (phrases: string): RegExp =>
  new RegExp(String.raw`^[^\p{L}]*${alternatives(phrases)}[^\p{L}]*$`, "iu");

const READ_ALSO = String.raw`
  read (more|also|next) | also (read|see) | don.t miss | you (may|might)( also)? (like|enjoy|be interested( in)?)
  (lesen sie|lies|lest) (auch|hier|mehr|dazu) | auch (interessant|lesenswert|spannend) | mehr (zum thema|dazu|lesen)
  (das )?könnte (sie|dich|euch|ihnen|dir) (auch|ebenfalls) \p{L}+ | (passend )?zum thema | lesetipp | weiterlesen
  (à |a )?lire (aussi|également) | sur le même (sujet|thème) | vous aimerez (aussi|peut-être)
  (le[ae]r?|vea?) (también|además|más) | (también )?(te|le) (puede|podría) interesar | (leia|veja) (também|mais)
  leggi anche | (ti )?potrebbe interessar\p{L}+( anche)? | lees (ook|meer) | läs (också|mer) | les også
  (zobacz|czytaj|przeczytaj) (także|też|również|więcej) | читайте (также|ещё) | 相关(阅读|文章|新闻) | 関連記事 | 관련 ?기사`;

/** The label of a link to another article, such as "Read also:". */
export const CROSS_LINK_LABEL = new RegExp(
  String.raw`^[^\p{L}]*(?:${alternatives(READ_ALSO)}(?:[^:]{0,20}[:：>»|]| [-–—] )|(?:related|see (also|more)|more|watch|recommended)\b[^:]{0,20}:)`,
  "iu",
);

/** The heading of a box that is not about the page's subject. */
export const SIDE_HEADING = wholly(String.raw`${READ_ALSO}
  (explore |shop |view )?(related|similar|recommended|suggested)( \w+){0,2}
  you (may|might)( also)? (like|enjoy|be interested).* | (people|customers|shoppers) (who|also) .*
  recently viewed.* | frequently bought.* | more (from|stories|like this|articles|news|in|on) ?.*
  (most )?(popular|read|viewed|trending)( \w+)? | (latest|recent) (posts|articles|stories|news|comments)
  about the authors? | leave a (reply|comment) | share( this.*)? | follow us.* | was this .*(helpful|useful)
  (subscribe|sign up) (to|for) .*(newsletter|updates|emails?) | on this page | (table of )?contents
  (ähnliche|verwandte|weitere|neueste|letzte|beliebte|aktuelle|empfohlene) (artikel|beiträge|themen|meldungen|nachrichten|news|posts|rezepte|pressemitteilungen).*
  meistgelesen.* | mehr (aus|von|zu) .* | über (den autor|die autorin) | (jetzt |(diese[nr]? )?(artikel|beitrag|seite) )?teilen( mit)?
  (schreibe?|hinterlasse) einen kommentar.* | kommentar (verfassen|schreiben|hinterlassen) | (zum )?newsletter( \p{L}+)?
  articles? (similaires|liés|connexes|récents) | partage[rz].* | laisser un commentaire | les plus lus
  (artículos|noticias|notas|entradas|notícias|artigos) relacionad[ao]s | (lo )?más leíd[ao]s? | compart(ir|e|ilh\p{L}+).*
  deja un[a]? (comentario|respuesta) | articoli correlati | condividi.* | gerelateerde? \p{L}+ | podobne \p{L}+`);

/** A label or a control that has nothing to do with the text. */
export const STOCK_LABEL = wholly(String.raw`
  advertisement | advert | sponsored | (story|article) continues below( advertisement)? | loading
  anzeige | werbung | publicidad | publicidade | publicité | pubblicità | advertentie | reklama | annons | реклама | 广告 | 広告
  (no|one|keine?|ein) (comments?|kommentare?) | comments?( (are )?closed| off)? | kommentare?( (geschlossen|deaktiviert))?
  commentaires? | comentarios? | print( this)?( page| article)? | (\p{L}+ )?drucken | imprim(er|ir) | share | tweet | teilen
  (back|return) to .{2,25} | zurück( zu[rm]? .{2,25})? | retour | volver | (nach|to) (oben|top) | permalink | tags?`);

/** The start of a line of tags, or of one that dates the article. */
export const POST_DETAILS = new RegExp(
  String.raw`^\s*(?:${alternatives(`
    tags? | tagged( with)? | categor(y|ies) | keywords | topics | schlag(worte?|wörter) | stich(worte?|wörter) | kategorien?
    themen | étiquettes | mots[- ]clés? | catégories? | etiquetas | categorías?`)} ?:|${alternatives(`
    filed (under|in) | posted (in|on|by) | this entry was posted | dieser (beitrag|eintrag) wurde (am|unter|in|von)
    (veröffentlicht|abgelegt|verschlagwortet|gepostet) (in|unter|am|mit|von) | publié (dans|le|par) | publicado (en|el|por)
    (last )?(updated|modified)( on|:) | published( on|:) | (zuletzt )?(aktualisiert|geändert)( am|:) | mis à jour le`)} )`,
  "iu",
);

/** The start of a line that credits a picture. */
export const PICTURE_CREDIT = new RegExp(
  String.raw`^[\s(\[]*(?:©|${alternatives(`
    (cover |header |featured? |lead )?(photo|image|picture|illustration)s?( (credits?|source|courtesy))?
    (titel|beitrags|symbol)?(foto|bild)(s|er|quellen?|nachweis|credits?|rechte)? | quelle: foto
    crédits? (photos?|images?) | imagen | imagem | immagine | фото`)} ?[:：©])`,
  "iu",
);

/** A sentence that asks the reader to subscribe, follow, share or allow an embed. */
export const READER_PROMPT = new RegExp(
  alternatives(String.raw`
    \b(subscribe|sign up) (to|for) (our|my|the) .{0,40}newsletter | \bfollow (us|me) on\b | \blike us on facebook
    (abonnier|bestell)\p{L}* .{0,40}newsletter | newsletter .{0,20}(abonnieren|anmelden|bestellen) | \bfolg(e|t|en sie) uns\b
    (abonnez|inscrivez)-vous à (notre|la) | suivez-nous | suscr[ií]b[ae](te|se) | síg[ua]e?nos en | siga-nos | iscriviti alla
    (contains?|may earn|uses) .{0,40}affiliate (links|commission) | (enable|activate) javascript | javascript .{0,30}aktivier
    externe[rn]? inhalte? .{0,60}(anzeig|angezeigt|laden|zustimm|einverstanden) | your browser does not support`),
  "iu",
);

export const SENTENCE_END = /[.。।][\s"'”’»«“)\]]*$/;
