#include "client/src/invocation.h"

#include "client/src/chain.h"
#include "client/src/composed.h"

#include <stdlib.h>

/* A call, and what it points to. */
struct translation {
    struct call call;
    ad_session *session;
    ad_index index[CALL_MAX_INDEX];
    struct argument *arrays;
};

/* Returns the number of operands. */
static int copy_parameters(const struct invocation *invocation, struct call *call)
{
    int operands = 0, integers = 0, flags = 0, lists = 0;
    for (const char *letter = op_table[call->op].signature; *letter; letter++) {
        operands += *letter == 'x' || *letter == 'o' || *letter == 'n';
        if (*letter == 'i' || *letter == 'u') {
            call->integers[integers] = invocation->integers[integers];
            integers++;
        } else if (*letter == 'f') {
            call->flags[flags] = invocation->flags[flags];
            flags++;
        } else if (*letter == 's' || *letter == 'a') {
            call->lists[lists] = invocation->lists[lists];
            lists++;
        }
    }
    for (int i = 0; i < operands; i++)
        if (invocation->numbers[i].type != AD_AUTO)
            call->operands[i] = argument_of_number(invocation->numbers[i]);
    call->dtype = invocation->dtype;
    call->bytes = invocation->word;
    call->byte_count = invocation->word ? strlen(invocation->word) : 0;
    call->index_count = invocation->index_count;
    call->index = invocation->index;
    return operands;
}

static ad_status add_array(struct translation *translation, const ad_array *array, int capacity)
{
    struct call *call = &translation->call;
    const ad_status status = array_require(array, op_table[call->op].name);
    if (status != AD_OK)
        return status;
    if (!translation->arrays)
        call->arrays = translation->arrays = malloc((size_t)capacity * sizeof *call->arrays);
    if (!translation->arrays)
        return error_set(chain_error(), AD_ERROR_MEMORY, "out of host memory for a list of arrays");
    translation->arrays[call->array_count++] = array->argument;
    return AD_OK;
}

static ad_status collect_arrays(const struct invocation *invocation,
                                struct translation *translation)
{
    const int count = invocation->array_count;
    const char *name = op_table[invocation->op].name;
    if (count > CALL_MAX_ARRAYS)
        return error_set(chain_error(), AD_ERROR_LIMIT,
                         "%s: %d arrays are more than the limit of %d", name, count,
                         CALL_MAX_ARRAYS);
    if (count < 0 || (count > 0 && !invocation->arrays))
        return error_set(chain_error(), AD_ERROR_VALUE, "%s: the list of arrays is missing", name);
    ad_status status = AD_OK;
    for (int i = 0; i < count && status == AD_OK; i++)
        status = add_array(translation, invocation->arrays[i], count);

    /* The rules refuse an index that is longer, or missing. */
    if (!invocation->index || invocation->index_count > CALL_MAX_INDEX)
        return status;
    for (int i = 0; i < invocation->index_count && status == AD_OK; i++)
        if (invocation->index[i].kind == AD_INDEX_ARRAY)
            status = add_array(translation, invocation->index[i].array, CALL_MAX_INDEX);
    return status;
}

static ad_status count_true(ad_array *mask, int64_t *count)
{
    ad_array *sum = ad_sum(mask, AD_ALL_AXES, 0);
    const ad_status status = ad_item_i64(sum, count);
    ad_release(sum);
    return status;
}

static ad_status count_masks(struct translation *translation)
{
    struct call *call = &translation->call;
    const bool needs_counts = composer_needs_counts(call);
    ad_status status = AD_OK;
    for (int i = 0; i < call->index_count && status == AD_OK; i++) {
        ad_index *item = &translation->index[i];
        *item = call->index[i];
        if (item->kind != AD_INDEX_ARRAY)
            continue;
        item->start = AD_NONE;
        if (needs_counts && ad_dtype_of(item->array) == AD_BOOL)
            status = count_true(item->array, &item->start);
    }
    call->index = translation->index;
    return status;
}

static ad_status run(const struct invocation *invocation, struct translation *translation,
                     int count, ad_array **results)
{
    struct call *call = &translation->call;
    const int operands = copy_parameters(invocation, call);
    ad_status status = collect_arrays(invocation, translation);
    if (status == AD_OK)
        status = array_bind(&translation->session, call, operands, invocation->operands);
    if (status == AD_OK && invocation->device)
        status = session_find_device(translation->session, invocation->device, &call->device,
                                     chain_error());
    if (status == AD_OK && call->array_count > 0 && call->index_count > 0)
        status = count_masks(translation);
    if (status != AD_OK)
        return status;
    if (call_is_composed(call))
        return composed_call(translation->session, call, count, results);
    if (count != 1)
        return error_set(chain_error(), AD_ERROR_VALUE, "%s: it has one result, not %d",
                         op_table[call->op].name, count);
    *results = array_call(translation->session, call, 0, NULL);
    return *results ? AD_OK : ad_last_status();
}

static ad_status translate_and_run(const struct invocation *invocation, int count,
                                   ad_array **results)
{
    if (count < 0 || (count > 0 && !results))
        return error_set(chain_error(), AD_ERROR_VALUE, "%s: there is no place for the results",
                         op_table[invocation->op].name);
    struct translation translation;
    call_init(&translation.call, invocation->op);
    translation.session = invocation->session;
    translation.arrays = NULL;
    const ad_status status = run(invocation, &translation, count, results);
    free(translation.arrays);
    for (int i = 0; i < count && status != AD_OK; i++)
        results[i] = NULL;
    return status;
}

ad_array *invoke(const struct invocation *invocation)
{
    ad_array *result = NULL;
    return translate_and_run(invocation, 1, &result) == AD_OK ? result : chain_open();
}

ad_status invoke_many(const struct invocation *invocation, int count, ad_array **results)
{
    return chain_end(translate_and_run(invocation, count, results));
}

ad_status invoke_write(const struct invocation *invocation)
{
    ad_array *target;
    return invoke_many(invocation, 1, &target);
}

ad_status invoke_into(const struct invocation *invocation, int count, ad_array **const *places)
{
    ad_array *results[AD_MAX_DIMS] = {0};
    bool has_places = count <= AD_MAX_DIMS;
    for (int i = 0; i < count; i++)
        has_places &= places[i] != NULL;
    const ad_status status = invoke_many(invocation, count, has_places ? results : NULL);
    for (int i = 0; i < count && i < AD_MAX_DIMS; i++)
        if (places[i])
            *places[i] = results[i];
    return status;
}
