/* Where a client's token comes from. Any thread. */
#ifndef CLIENT_TOKEN_H
#define CLIENT_TOKEN_H

#include "proto/address.h"

enum { TOKEN_LONGEST = 1024 };

/* Takes the first of `given` (unless it is NULL), $ARRAYD_TOKEN, the file $ARRAYD_TOKEN_FILE and,
 * for tls:// alone, the file arrayd/token among the user's configuration. `token` is left empty if
 * the address takes none, or if it is tcp:// and there is none. */
ad_status token_find(const struct address *address, const char *given,
                     char token[TOKEN_LONGEST + 1], struct error *error);

#endif
