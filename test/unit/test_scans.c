/* The vectorised scans, with each set of kernels, against plain arithmetic on one value at a time.
 */
#include "checks/conversion/blocks.h"
#include "checks/conversion/non_finite_value.h"
#include "checks/conversion/spread.h"
#include "scan_samples.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
    ROUNDS = 4000
};

/* What the reference finds in a sample. */
struct expected {
    struct loss clamped, rounded, non_finite;
    uint64_t wholes, others, evidence;
    struct spread spreads[MOST_MEMBERS];
};

static long double converted(const struct range *to, long double value)
{
    int exponent;
    long double mantissa = frexpl(value, &exponent);

    if (!to->digits)
        return truncl(fminl(fmaxl(value, to->lowest), to->highest));
    return fabsl(value) > to->highest
               ? copysignl(INFINITY, value)
               : ldexpl(nearbyintl(ldexpl(mantissa, to->digits)), exponent - to->digits);
}

static bool is_round_in_decimal(long double size)
{
    while (size >= 10 && fmodl(size, 10) == 0)
        size /= 10;
    return size < 1e6L;
}

static void note(struct loss *loss, const struct loss *one)
{
    if (!loss->count++)
        *loss = *one;
}

static void judge_loss(struct expected *expected, const struct loss *one, const long double *fill)
{
    const struct number_type *from = &one->hazard->from;
    const struct range *to = &one->hazard->to;
    long double value = one->before, size = fabsl(value);

    if (to->digits ? isfinite(value) && size > to->highest
                   : !(truncl(value) >= to->lowest && truncl(value) <= to->highest)) {
        note(&expected->clamped, one);
        return;
    }
    if (!to->digits || !isfinite(value) || size <= ldexpl(1, to->digits))
        return;
    int spare_bits = from->is_float ? (int)from->digits - 1 - ilogbl(size) : 8;
    if (spare_bits <= 0 || size != truncl(size)) {
        expected->others++;
    } else if (!fill || converted(to, value) != *fill) {
        expected->wholes++;
        expected->evidence += (unsigned)spare_bits;
        if (converted(to, value) != value && !(from->is_float && is_round_in_decimal(size)))
            note(&expected->rounded, one);
    }
}

static void judge_spread(struct spread *spread, const struct loss *one)
{
    const struct range *to = &one->hazard->to;
    long double value = one->before;

    spread->has_zeros |= value == 0;
    if (value != 0 && isfinite(value)) {
        long double stored = fabsl(value) < to->least ? 0 : converted(to, value);
        if (!spread->has_values)
            *spread = (struct spread){value, value, stored, *one, 0, true, spread->has_zeros};
        spread->low = fminl(spread->low, value);
        spread->high = fmaxl(spread->high, value);
        spread->survives |=
            stored != spread->stored || value < to->lowest - !to->digits || value > to->highest;
    }
    spread->survives |= !to->digits && spread->has_zeros && spread->stored != 0;
}

static void judge_member(struct expected *expected, const struct sample *sample, uint64_t position,
                         size_t member)
{
    const struct hazard *hazard = &sample->hazards[member];
    const char *element =
        (const char *)sample->elements.buffer + position * sample->conversion.source_size;

    for (size_t item = 0; item < hazard->count; item++) {
        size_t offset = hazard->offset + item * hazard->size;
        struct loss one = {1, position, hazard, number_read(&hazard->from, element + offset)};
        long double fill =
            sample->elements.fill ? number_read(&hazard->from, sample->fill + offset) : 0;
        judge_loss(expected, &one, sample->elements.fill ? &fill : NULL);
        judge_spread(&expected->spreads[member], &one);
        if (!isfinite(one.before) && one.before != fill && !(isnan(one.before) && isnan(fill)))
            note(&expected->non_finite, &one);
    }
}

static struct expected judge(const struct sample *sample)
{
    struct expected expected = {0};

    for (uint64_t position = 0; position < sample->elements.count; position++)
        for (size_t member = 0; member < sample->conversion.hazard_count; member++)
            judge_member(&expected, sample, position, member);
    if (expected.others > expected.wholes / 9 || expected.evidence < 8)
        expected.rounded.count = 0;
    return expected;
}

static void assert_same_loss(const struct loss *found, const struct loss *expected)
{
    assert_int_equal(found->count, expected->count);
    if (!expected->count)
        return;
    assert_int_equal(found->position, expected->position);
    assert_ptr_equal(found->hazard, expected->hazard);
    assert_true(found->before == expected->before ||
                (isnan(found->before) && isnan(expected->before)));
}

static void assert_same_spread(const struct spread *found, const struct spread *expected)
{
    assert_int_equal(found->survives, expected->survives);
    if (expected->survives)
        return;
    assert_int_equal(found->has_values, expected->has_values);
    assert_true(found->low == expected->low && found->high == expected->high &&
                found->stored == expected->stored);
    if (expected->latest.count && expected->latest.hazard->count == 1)
        assert_same_loss(&found->latest, &expected->latest);
}

static void arm_traps(void)
{
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_ALL_EXCEPT);
}

/* As the envelope does at the end of a call. */
static void assert_nothing_raised(void)
{
    guard_lower();
    int raised = fetestexcept(FE_ALL_EXCEPT);
    fedisableexcept(FE_ALL_EXCEPT);
    assert_int_equal(raised, 0);
}

static void compare(const struct sample *sample, const struct expected *expected)
{
    const struct conversion *conversion = &sample->conversion;
    struct losses losses;
    struct spreads spreads;
    struct loss non_finite;

    arm_traps();
    losses_find(&losses, conversion, &sample->elements);
    assert_nothing_raised();
    assert_same_loss(&losses.kinds[LOSS_CLAMPED], &expected->clamped);
    assert_same_loss(&losses.kinds[LOSS_ROUNDED], &expected->rounded);

    assert_true(spreads_start(&spreads, conversion));
    arm_traps();
    spreads_add(&spreads, conversion, &sample->elements);
    assert_nothing_raised();
    for (size_t i = 0; i < conversion->hazard_count; i++)
        if (hazard_can_collapse(&sample->hazards[i]))
            assert_same_spread(&spreads.items[i], &expected->spreads[i]);
    if (spread_has_collapsed(spreads.items))
        assert_true(spreads_may_collapse(conversion, &sample->elements));
    free(spreads.items);

    if (conversion->hazard_count > 1 || !sample->hazards->from.is_float)
        return;
    arm_traps();
    non_finite_find(&non_finite, conversion, &sample->elements);
    assert_nothing_raised();
    assert_same_loss(&non_finite, &expected->non_finite);
}

static void scans_find_what_plain_arithmetic_finds(void **state)
{
    const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    unsigned clamped = 0, rounded = 0, collapsed = 0, non_finite = 0;
    static struct sample sample;

    (void)state;
    for (unsigned round = 0; round < ROUNDS; round++) {
        make_sample(&sample);
        sample.conversion.spreads_key = 1;
        fesetround(round % 8 ? FE_TONEAREST : modes[random_below(LENGTH(modes))]);
        struct expected expected = judge(&sample);
        block_kernels = &baseline_kernels;
        compare(&sample, &expected);
        block_kernels = best_kernels();
        compare(&sample, &expected);
        fesetround(FE_TONEAREST);
        free((void *)sample.elements.buffer);
        clamped += expected.clamped.count > 0;
        rounded += expected.rounded.count > 0;
        non_finite += expected.non_finite.count > 0;
        collapsed += spread_has_collapsed(expected.spreads);
    }
    assert_true(smaller(smaller(clamped, rounded), smaller(collapsed, non_finite)) > ROUNDS / 50);
}

static void avx2_is_chosen_where_the_processor_has_it(void **state)
{
    (void)state;
#ifdef __x86_64__
    assert_int_equal(best_kernels() != &baseline_kernels, __builtin_cpu_supports("avx2") != 0);
#else
    assert_ptr_equal(best_kernels(), &baseline_kernels);
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(scans_find_what_plain_arithmetic_finds),
                                       cmocka_unit_test(avx2_is_chosen_where_the_processor_has_it)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
