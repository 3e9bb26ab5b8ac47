#include "cli/say.h"

#include "model/launcher.h"

#include <unistd.h>

static void say_list(const char *format, va_list arguments)
{
    struct text plain = {0}, message = {0};

    text_vformat(&plain, format, arguments);
    text_add(&message, "h5san: ");
    text_visible(&message, text_string(&plain));
    fprintf(stderr, "%s\n", text_string(&message));
    text_free(&message);
    text_free(&plain);
}

void say(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    say_list(format, arguments);
    va_end(arguments);
}

void say_lines(struct text *lines)
{
    for (char *rest = lines->data; lines->length && rest;)
        say("%s", strsep(&rest, "\n"));
    text_free(lines);
}

/* What is wrong for one rank is wrong for the others on its node, and usually for all. Those wait,
 * since their exit could end the job before rank 0 has spoken. */
bool is_speaker(void)
{
    if (launcher_rank() > 0)
        sleep(2);
    return launcher_rank() <= 0 || launcher_local_rank() <= 0;
}

void refuse(const char *format, ...)
{
    va_list arguments;

    if (!is_speaker())
        exit(EXIT_USAGE);
    va_start(arguments, format);
    say_list(format, arguments);
    va_end(arguments);
    exit(EXIT_USAGE);
}

void doctor_print(const char *label, const char *format, ...)
{
    struct text plain = {0}, visible = {0};
    va_list arguments;

    va_start(arguments, format);
    text_vformat(&plain, format, arguments);
    va_end(arguments);
    text_visible(&visible, text_string(&plain));
    printf("%-11s%s\n", label, text_string(&visible));
    fflush(stdout);
    text_free(&visible);
    text_free(&plain);
}
