// The words that introduce an author or a date.
import { anyOf } from "../text.js";

export const BY = "by|von|par|por|di|door|av|af|przez";

/** What stands before "by" in a byline. */
export const WRITTEN = anyOf(`
  written|posted|published|submitted|words|story|text|article|recipe
  geschrieben|verfasst|veröffentlicht|erstellt|gepostet|ein [a-zäöüß]+|(?:gast)?(?:beitrag|artikel)|rezept
  écrit|publié|posté|rédigé|escrito|publicado|postado|scritto|pubblicato|geschreven|geplaatst|napisane`);

export const AUTHOR = anyOf(`
  authors?|words|text[eo]?|tekst|autor(?:in|en|innen|a|es|e|ka|zy)?|auteure?s?|autrice
  text und fotos?|redakteur(?:in)?|verfasser(?:in)?|автор|текст|作者|著者|筆者|执笔|執筆者?|记者|記者|文`);

export const PUBLISHED = new RegExp(
  anyOf(`
    publi(?:sh|ca[td]|cer|é|ziert)|posted|submitted|written|created
    veröffentlich|erschienen|erstellt|geschrieben|verfasst|pubblica|geplaatst|opublikowan|dodano|опублик
    发布|发表|發[布佈表]|公開|投稿|입력`),
  "i",
);

export const MODIFIED = new RegExp(
  anyOf(`
    updat|modifi|edited|revis(?!ta)|reviewed|aktualis|geändert|änderung|bearbeitet|mise? à jour
    a[ck]?tuali[zs]|aggiorna|bijgewerkt|обновл|更新|수정`),
  "i",
);
