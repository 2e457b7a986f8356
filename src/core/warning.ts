/** Something that the caller should know about an answer. Later releases may add codes. */
export interface Warning {
  code:
    | "partial"
    | "off_topic"
    | "unresolved_links"
    | "unsupported_option"
    | "engine_challenged"
    | "secondary_profile"
    | "unconfirmed_empty"
    | "provisional_page"
    | "no_match"
    | "rerank_failed"
    | "incomplete_content"
    | "unchecked_page"
    | "not_cached"
    | "state_reset"
    | (string & {});
  message: string;
}
