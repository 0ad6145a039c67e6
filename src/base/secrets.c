#include "base/secrets.h"

#include <string.h>

/* The options and variables whose value is a credential, in lower case. */
#define SECRET_NAMES                                                                               \
    "*pass* *pwd* *_pw *token* *secret* *key* *auth* *credential* *cookie* *sig *signature "       \
    "pw pat *_pat *jwt *login* bearer"
/* These are also options that take no value, so only a value with a colon counts. */
#define USER_OPTIONS "-u --user --proxy-user"

#define NAME_ENDS WHITE_SPACE "=:"

/* A URL may have credentials before its host, a signature in its query, and conda's /t/TOKEN/. */
static const char *secret_in_url(const char *url) {
    const char *rest = strstr(url, "://") + strlen("://");
    const char *own = text_until(rest, WHITE_SPACE);
    if (strchr(own, '@'))
        return rest;
    const char *token = text_after_first(own, "/t/");
    const char *secret = token ? token : text_after_first(own, "?");
    return secret ? rest + (secret - own) : NULL;
}

/* As in `-u NAME:PASSWORD`, or in a proxy's NAME:PASSWORD@HOST. */
static bool is_name_and_password(const char *at, const char *previous) {
    const char *pair = text_until(at, WHITE_SPACE "=");
    return text_matches_any(pair, "*:*@* -u*:*") ||
           (text_matches_any(previous, USER_OPTIONS) && strchr(pair, ':'));
}

/* Where the first credential in a word starts, or NULL. A word may be a whole shell script, whose
 * quoting we do not parse, so everything after that place is hidden. `awaits_value` says that the
 * last name was that of a credential. It and that name carry over to the next word. */
static const char *first_secret(const char *word, bool *awaits_value, const char **name) {
    for (const char *at = word; *(at += strspn(at, NAME_ENDS));) {
        if (*awaits_value)
            return at;
        size_t length = strcspn(at, NAME_ENDS);
        if (text_starts_with(at + length, "://") && secret_in_url(at))
            return secret_in_url(at);
        if (!text_starts_with(at + length, "://") && is_name_and_password(at, *name))
            return at;
        *name = text_slice(at, length);
        bool takes_value = *at == '-' || at[length] == '=' || at[length] == ':' ||
                           text_matches_any(*name, "sshpass login *password *token");
        *awaits_value = takes_value && text_matches_any(text_lower(*name), SECRET_NAMES);
        at += length;
    }
    return NULL;
}

Strings without_secrets(Strings command) {
    Strings shown = {0};
    bool awaits_value = false;
    const char *name = "";
    EACH_STRING (word, command) {
        const char *secret = first_secret(word, &awaits_value, &name);
        PUSH(shown, secret ? text_format("%.*s" HIDDEN_SECRET, (int)(secret - word), word) : word);
        /* In `sshpass -p WORD`, an option stands between the name and the value. */
        awaits_value &= !secret || (secret == word && text_matches(word, "-*"));
    }
    return shown;
}

bool has_secrets(Strings command) {
    return !text_equal(strings_join(command, " "), strings_join(without_secrets(command), " "));
}
