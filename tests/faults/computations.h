/* The steps of the scenario that only compute. Each gives its first error, and leaves its arrays to
 * the caller's scope. A wrong result fails the current cmocka test. */
#ifndef TESTS_FAULTS_COMPUTATIONS_H
#define TESTS_FAULTS_COMPUTATIONS_H

#include <arrayd.h>

enum { SIDE = 8, SMALL = SIDE * SIDE, LARGE = 140000 /* just over one chunk */ };

/* Uploads 0, 1, 2 and so on, as float64. */
ad_array *ramp(ad_session *session, int64_t count);

/* Requires first, first + step and so on, unless reading fails. */
ad_status expect_ramp(ad_array *x, double first, double step);

ad_status step_greet(ad_session *session);
ad_status step_transfer(ad_session *session);
ad_status step_fuse(ad_session *session);
ad_status step_update(ad_session *session);
ad_status step_pick(ad_session *session);
ad_status step_overlap(ad_session *session);
ad_status step_reduce(ad_session *session);
ad_status step_multiply(ad_session *session);
ad_status step_sort(ad_session *session);
ad_status step_transform(ad_session *session);
ad_status step_factorise(ad_session *session);
ad_status step_move(ad_session *session);
ad_status step_spill(ad_session *session);
ad_status step_poll_often(ad_session *session);

#endif
