#include "client/src/reply.h"

ad_status reply_keep(void *context, const msgpack_object *result, struct error *error)
{
    struct reply *reply = context;
    msgpack_packer packer = {&reply->bytes, msgpack_sbuffer_write};
    if (msgpack_pack_object(&packer, *result) == 0 &&
        msgpack_unpack_next(&reply->copy, reply->bytes.data, reply->bytes.size, NULL) ==
            MSGPACK_UNPACK_SUCCESS) {
        wire_point_empties(&reply->copy.data);
        return AD_OK;
    }
    reply_free(reply);
    return error_set(error, AD_ERROR_MEMORY, "out of host memory for the daemon's answer");
}

void reply_free(struct reply *reply)
{
    msgpack_unpacked_destroy(&reply->copy);
    msgpack_sbuffer_destroy(&reply->bytes);
    *reply = (struct reply){0};
}
