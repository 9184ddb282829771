/* Random engines and the arrays that they fill. */
#include "client/arrayfire/arithmetic.h"
#include "client/arrayfire/handle.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* The two kinds of holder count apart, so that a caller cannot release its thread's share. */
enum { THREAD_SHARE = 1, CALLER_SHARE = 2 };

struct engine {
    _Atomic long shares;
    ad_rng rng;
};

static pthread_once_t key_made = PTHREAD_ONCE_INIT;
static pthread_key_t default_key;
static bool has_key;

static struct engine *engine_create(long share, uint64_t seed)
{
    struct engine *engine = call_ok() ? malloc(sizeof *engine) : NULL;
    if (engine)
        *engine = (struct engine){share, {.seed = seed}};
    call_require_memory(engine);
    return engine;
}

static void engine_drop(struct engine *engine, long share)
{
    if (engine->shares >= share && atomic_fetch_sub(&engine->shares, share) == share)
        free(engine);
}

static void drop_default(void *engine)
{
    engine_drop(engine, THREAD_SHARE);
}

static void make_key(void)
{
    has_key = pthread_key_create(&default_key, drop_default) == 0;
}

/* Each thread has its own, which starts from seed 0. */
static struct engine *default_engine(void)
{
    pthread_once(&key_made, make_key);
    if (!call_require(has_key, AF_ERR_RUNTIME, "the process has too many thread-specific keys"))
        return NULL;
    struct engine *engine = pthread_getspecific(default_key);
    if (engine)
        return engine;
    engine = engine_create(THREAD_SHARE, 0);
    if (engine && pthread_setspecific(default_key, engine) != 0) {
        free(engine);
        engine = NULL;
    }
    call_require_memory(engine);
    return engine;
}

static bool require_engine(const struct engine *engine)
{
    return call_require_pointer(engine, "the engine");
}

static bool require_philox(af_random_engine_type type)
{
    call_require(type != AF_RANDOM_ENGINE_THREEFRY && type != AF_RANDOM_ENGINE_MERSENNE,
                 AF_ERR_NOT_SUPPORTED, "the only generator is AF_RANDOM_ENGINE_PHILOX");
    return call_require(type == AF_RANDOM_ENGINE_PHILOX, AF_ERR_ARG,
                        "%d is not an af_random_engine_type", type);
}

/* ---- Engines ---- */

AF_API af_err af_create_random_engine(af_random_engine *out, af_random_engine_type type,
                                      unsigned long long seed)
{
    call_begin(__func__);
    if (call_require_output(out) && require_philox(type))
        *out = engine_create(CALLER_SHARE, seed);
    return call_end();
}

AF_API af_err af_retain_random_engine(af_random_engine *out, af_random_engine engine)
{
    call_begin(__func__);
    if (call_require_output(out) && require_engine(engine)) {
        engine->shares += CALLER_SHARE;
        *out = engine;
    }
    return call_end();
}

AF_API af_err af_release_random_engine(af_random_engine engine)
{
    if (engine)
        engine_drop(engine, CALLER_SHARE);
    return AF_SUCCESS;
}

AF_API af_err af_get_default_random_engine(af_random_engine *out)
{
    call_begin(__func__);
    if (call_require_output(out))
        *out = default_engine();
    return call_end();
}

AF_API af_err af_set_default_random_engine_type(af_random_engine_type type)
{
    call_begin(__func__);
    require_philox(type);
    return call_end();
}

AF_API af_err af_random_engine_set_type(af_random_engine *engine, af_random_engine_type type)
{
    call_begin(__func__);
    require_engine(engine ? *engine : NULL);
    require_philox(type);
    return call_end();
}

AF_API af_err af_random_engine_get_type(af_random_engine_type *type, af_random_engine engine)
{
    call_begin(__func__);
    if (call_require_output(type) && require_engine(engine))
        *type = AF_RANDOM_ENGINE_PHILOX;
    return call_end();
}

static af_err set_seed(struct engine *engine, unsigned long long seed)
{
    if (require_engine(engine))
        engine->rng = (ad_rng){.seed = seed};
    return call_end();
}

static af_err get_seed(unsigned long long *seed, const struct engine *engine)
{
    if (call_require_output(seed) && require_engine(engine))
        *seed = engine->rng.seed;
    return call_end();
}

AF_API af_err af_random_engine_set_seed(af_random_engine *engine, unsigned long long seed)
{
    call_begin(__func__);
    return set_seed(engine ? *engine : NULL, seed);
}

AF_API af_err af_random_engine_get_seed(unsigned long long *seed, af_random_engine engine)
{
    call_begin(__func__);
    return get_seed(seed, engine);
}

AF_API af_err af_set_seed(unsigned long long seed)
{
    call_begin(__func__);
    return set_seed(default_engine(), seed);
}

AF_API af_err af_get_seed(unsigned long long *seed)
{
    call_begin(__func__);
    return get_seed(seed, default_engine());
}

/* ---- Draws ---- */

/* ad_random_uniform or ad_random_normal, both of which are standard for 0 and 1. */
typedef ad_array *distribution(ad_session *session, ad_rng *rng, int ndim, const int64_t *shape,
                               double first, double second, ad_dtype dtype, const char *device);

static ad_array *draw_floats(distribution *law, ad_rng *rng, struct dims dims, ad_dtype dtype)
{
    return law(backend_session(), rng, AF_MAX_DIMS, dims.shape, 0, 1, dtype, backend_device_name());
}

static ad_array *draw_bits(ad_rng *rng, struct dims dims, size_t bits, ad_dtype dtype)
{
    return type_cast(ad_random_integers(backend_session(), rng, AF_MAX_DIMS, dims.shape, 0,
                                        INT64_C(1) << bits, AD_INT64, backend_device_name()),
                     dtype);
}

static ad_array *draw(distribution *law, ad_rng *rng, struct dims dims, ad_dtype dtype)
{
    if (type_kind(dtype) == AD_KIND_FLOAT)
        return draw_floats(law, rng, dims, dtype);
    if (type_kind(dtype) == AD_KIND_COMPLEX) {
        const ad_dtype part = dtype == AD_COMPLEX64 ? AD_FLOAT32 : AD_FLOAT64;
        ad_array *real = draw_floats(law, rng, dims, part);
        return arithmetic_complex(real, draw_floats(law, rng, dims, part));
    }
    if (!call_require(law == ad_random_uniform, AF_ERR_TYPE, "normal numbers cannot be %s",
                      type_name(dtype)))
        return NULL;
    const size_t bits = dtype == AD_BOOL ? 1 : 8 * ad_dtype_size(dtype);
    if (bits < 64)
        return draw_bits(rng, dims, bits, dtype);
    ad_array *high = ad_bitwise_left_shift(draw_bits(rng, dims, 32, dtype), ad_int(32));
    return ad_bitwise_or(high, draw_bits(rng, dims, 32, dtype));
}

static af_err give_draw(af_array *out, distribution *law, unsigned ndims, const dim_t *dims,
                        af_dtype type, struct engine *engine)
{
    const struct dims wanted = dims_from(ndims, dims);
    const ad_dtype dtype = type_from(type);
    return require_engine(engine) ? handle_give(out, draw(law, &engine->rng, wanted, dtype))
                                  : call_end();
}

AF_API af_err af_randu(af_array *out, unsigned ndims, const dim_t *dims, af_dtype type)
{
    call_begin(__func__);
    return give_draw(out, ad_random_uniform, ndims, dims, type, default_engine());
}

AF_API af_err af_randn(af_array *out, unsigned ndims, const dim_t *dims, af_dtype type)
{
    call_begin(__func__);
    return give_draw(out, ad_random_normal, ndims, dims, type, default_engine());
}

AF_API af_err af_random_uniform(af_array *out, unsigned ndims, const dim_t *dims, af_dtype type,
                                af_random_engine engine)
{
    call_begin(__func__);
    return give_draw(out, ad_random_uniform, ndims, dims, type, engine);
}

AF_API af_err af_random_normal(af_array *out, unsigned ndims, const dim_t *dims, af_dtype type,
                               af_random_engine engine)
{
    call_begin(__func__);
    return give_draw(out, ad_random_normal, ndims, dims, type, engine);
}
