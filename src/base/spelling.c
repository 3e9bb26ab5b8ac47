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

bool spelling_is_near(const char *wanted, const char *candidate)
{
    return spelling_distance(wanted, candidate) <= smaller(strlen(wanted) / 3, 3);
}
