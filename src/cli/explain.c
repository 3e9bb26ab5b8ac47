#include "cli/explain.h"

#include "cli/flags.h"
#include "cli/say.h"
#include "render/embedded.h"
#include "render/manual.h"

static void list_checks(struct text *out)
{
    for (enum check check = 0; check < CHECK_COUNT; check++) {
        text_format(out, "%s (%s%s)\n    ", check_name(check), severity_name(check_severity(check)),
                    check_is_opt_in(check) ? ", opt-in" : "");
        manual_summary(out, check);
        text_add(out, "\n");
    }
}

int command_explain(int argc, char **argv)
{
    struct text out = {0};
    bool markdown = false;

    while (next_flag(argc, argv, (const struct option[]){{"markdown", no_argument, NULL, 'm'}, {0}},
                     false) >= 0)
        markdown = true;
    if (argc - optind > !markdown)
        refuse("explain takes one check's name, or --markdown");
    if (optind < argc && check_find(argv[optind]) == CHECK_COUNT)
        refuse("unknown check '%s'; did you mean '%s'?", argv[optind], check_nearest(argv[optind]));
    if (markdown)
        manuals_markdown(&out);
    else if (optind < argc)
        manual_text(&out, check_find(argv[optind]));
    else
        list_checks(&out);
    fputs(text_string(&out), stdout);
    text_free(&out);
    return EXIT_SUCCESS;
}
