#include "base/spelling.h"

#include "base/table.h"

#include <ctype.h>

enum {
    LONGEST = 64
};

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

unsigned spelling_distance(const char *a, const char *b)
{
    unsigned char edits[LONGEST + 1][LONGEST + 1];
    size_t rows = strnlen(a, LONGEST), columns = strnlen(b, LONGEST);

    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            uint64_t best = i + j;
            if (i && j) {
                best = smaller(edits[i - 1][j], edits[i][j - 1]) + 1;
                best = smaller(best, edits[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            }
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = smaller(best, edits[i - 2][j - 2] + 1U);
            edits[i][j] = (unsigned char)best;
        }
    }
    return edits[rows][columns];
}

/* Whether the distance is at most `edits`. */
static bool is_within(const char *a, size_t a_length, const char *b, size_t b_length, size_t edits)
{
    if (a_length > b_length + edits || b_length > a_length + edits)
        return false;
    for (; a_length && b_length && (*a == *b || same_letter(*a, *b)); a_length--, b_length--)
        a++, b++;
    if (!a_length || !b_length || !edits--)
        return !a_length || !b_length;
    return is_within(a + 1, a_length - 1, b + 1, b_length - 1, edits) ||
           is_within(a + 1, a_length - 1, b, b_length, edits) ||
           is_within(a, a_length, b + 1, b_length - 1, edits) ||
           (a_length > 1 && b_length > 1 && same_letter(a[0], b[1]) && same_letter(a[1], b[0]) &&
            is_within(a + 2, a_length - 2, b + 2, b_length - 2, edits));
}

/* How many letters of `a` are not in `b`, in any order. Each takes an edit. */
static size_t surplus(const char *a, size_t a_length, const char *b, size_t b_length)
{
    signed char stock[32] = {0}; /* the two cases of a letter are 32 apart */
    size_t lacking = 0;

    while (b_length--)
        stock[*b++ & 31]++;
    while (a_length--)
        lacking += stock[*a++ & 31]-- <= 0;
    return lacking;
}

bool spelling_is_near(const char *wanted, const char *candidate)
{
    size_t length = strnlen(wanted, LONGEST), other = strnlen(candidate, LONGEST);
    size_t edits = smaller(length / 3, 3);

    return surplus(wanted, length, candidate, other) <= edits &&
           is_within(wanted, length, candidate, other, edits);
}
