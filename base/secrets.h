/* Keeps passwords and the like out of what we store. */
#ifndef RS_BASE_SECRETS_H
#define RS_BASE_SECRETS_H

#define RS_HIDDEN "REDACTED"

/* These return a copy, to be freed, with RS_HIDDEN for each secret; NULL without memory. */

/* For any text. The secrets are a URL's user and password, and the values of its parameters that
 * are named like passwords, tokens, secrets or keys. */
char *rs_without_credentials(const char *text);

/* For a command's argument, which follows `previous`. Any value with such a name is a secret too:
 * --password=x, --api-key x, DB_TOKEN=x, {"secret": "x"}, also within a script or a list. */
char *rs_without_secrets(const char *argument, const char *previous);

#endif
