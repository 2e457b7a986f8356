import { SIGN_OUT } from "../../content/walls/wording.js";
import type { PageLink } from "../../core/page-fields.js";
import { percentDecoded } from "../../core/util/urls.js";

const SIGNS_IN = /^(log|sign)[io]n$/;
const SIGNS_OUT =
  /^((log|sign)(out|off)|endsession|abmelden|ausloggen|deconnexion|cerrarsesion|uitloggen|afmelden|wyloguj)$/;
const UNSUBSCRIBES = /^(unsub(scribe)?|optout|abbestellen|desabonner|uitschrijven)$/;
const DELETES =
  /^((delete|remove)(?![ds]$)[a-z]*|del|destroy|trash|purge|revoke|deactivate|unwatch|unfollow|loe?schen|entfernen|supprimer|eliminar?|borrar|excluir|verwijder(en)?|usun)$/;
/** A verb comes first in most languages, and last in German, Dutch, Japanese and Korean. */
const ACTION_TEXT = [
  /^\P{L}*(delete|remove|destroy|trash|purge|revoke|deactivate|unsubscribe|unwatch|unfollow|opt[ -]out|move to trash|(close|cancel) (my |your )?(account|subscription))\b/iu,
  /^\P{L}*(supprimer|se désabonner|eliminar?\b|borrar|darse de baja|excluir|apagar|remover|rimuovi|verwijder|usuń|smazat|ta bort|удалить|видалити|отписаться|删除|刪除|注销|退订|削除)/iu,
  /(^\P{L}*(löschen|entfernen|abbestellen)|(löschen|entfernen|abbestellen|verwijderen|uitschrijven|削除(する)?|삭제)\P{L}*$)/iu,
];
/** A site puts a token against request forgery in a link only if following it changes something. `annonce` is French. */
const FORGERY_TOKEN = /[cx]srf|(?<!an)nonce$|^(sesskey|sectok|(atl|authenticity|form)_token)$/i;
/** The parameters by which one script does many things. */
const VERB_PARAMETER = /^(a|act|action|cmd|do|_?method|mode|op|task)$/i;
const STATIC_FILE = /\.(html?|md|txt|pdf)$/i;
const ID = /^(\d+|(?=.*\d)[\w-]{8,})$/;

/**
 * Whether a link seems to sign in or out, delete or unsubscribe. `likely` is for links that documentation has
 * too, such as `/api/users/delete`: they do no harm when they are loaded without a login.
 */
export function actionRisk(url: URL, text: string, isListed: boolean): "certain" | "likely" | undefined {
  const segments = url.pathname.split("/").filter(Boolean);
  const parameters = [...url.searchParams];
  const last = segments.at(-1) ?? "";
  const isNamed = segments.some((segment) => mentions(segment, SIGNS_OUT, UNSUBSCRIBES, DELETES));
  const isLabelled = text.length < 40 && [...ACTION_TEXT, SIGN_OUT].some((wording) => wording.test(text));
  if (parameters.length > 0) {
    const acts = ([name, value]: [string, string]): boolean =>
      mentions(name, SIGNS_OUT, UNSUBSCRIBES, DELETES) ||
      mentions(value, SIGNS_OUT, UNSUBSCRIBES) ||
      (VERB_PARAMETER.test(name) && mentions(value, DELETES, SIGNS_IN));
    if (isNamed || isLabelled || is(last, SIGNS_IN) || parameters.some(acts)) return "certain";
    const hasVerb = parameters.some(([name]) => VERB_PARAMETER.test(name));
    const mayAct = ([name, value]: [string, string]): boolean =>
      mentions(value, DELETES) || FORGERY_TOKEN.test(name) || (hasVerb && name === "token");
    return parameters.some(mayAct) ? "likely" : undefined;
  }
  const isVerb = (segment: string): boolean => is(segment, UNSUBSCRIBES, DELETES);
  const isBesideId = (index: number): boolean =>
    [-1, 1].some((step) => ID.test(segments[index + step] ?? ""));
  // A site lists only pages in its sitemap, so there `/cli/logout` is documentation.
  if (!isListed) {
    if (is(last, SIGNS_IN, SIGNS_OUT, UNSUBSCRIBES) || offersSignOut({ text })) return "certain";
    if (segments.some((segment, index) => isVerb(segment) && isBesideId(index))) return "certain";
  }
  if (STATIC_FILE.test(last) && !segments.some(isVerb) && !mentions(last, SIGNS_OUT)) return undefined;
  return isNamed || isLabelled ? "likely" : undefined;
}

/** Whether a link is the "Sign out" that a site shows to a person who is signed in. */
export function offersSignOut({ text }: Pick<PageLink, "text">): boolean {
  return text.length < 40 && text.split(" ").length <= 3 && text.search(SIGN_OUT) === 0;
}

/** Whether a URL is that of a sign-in page. */
export function isSignInUrl({ pathname }: URL): boolean {
  return is(pathname.split("/").findLast(Boolean) ?? "", SIGNS_IN);
}

/** The words of a name in any style, such as `sign_out.php` or `UserLogout`. */
function wordsOf(name: string): string[] {
  return percentDecoded(name)
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .replace(/\.(html?|php|aspx?|jsp|cgi|do|action)$/i, "")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/(log|sign|opt|end|cerrar)[ _-](out|off|in|on|sess?ion)(?![a-z])/g, "$1$2")
    .split(/[^a-z\d]+/)
    .filter(Boolean);
}

function is(name: string, ...verbs: RegExp[]): boolean {
  const [word = "", ...others] = wordsOf(name);
  return others.length === 0 && verbs.some((verb) => verb.test(word));
}

/** A name of more than three words is a page's title. */
function mentions(name: string, ...verbs: RegExp[]): boolean {
  const words = wordsOf(name);
  return words.length <= 3 && words.some((word) => verbs.some((verb) => verb.test(word)));
}
