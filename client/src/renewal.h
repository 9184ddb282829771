/* A new session at the daemon, in the same ad_session, after the old one was lost. Any thread.
 *
 * Arrays of the lost session keep their handles until they are released, so a handle never comes to
 * stand for another array. */
#ifndef CLIENT_RENEWAL_H
#define CLIENT_RENEWAL_H

#include "client/src/session.h"

/* Call before work that needs no earlier array. If the connection has dropped or the session is
 * lost, it waits until there is one. */
ad_status renewal_prepare(ad_session *session, struct error *error);
ad_status renewal_prepare_locked(ad_session *session, struct error *error);

/* Fills in the error for an array of an earlier epoch. */
ad_status renewal_explain(ad_session *session, struct error *error);

#endif
