#include "process/console.h"

#include "base/system.h"
#include "process/siblings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct options settings;

static int standard_descriptor(void)
{
    return strcmp(settings.log_path, "stdout") == 0 ? STDOUT_FILENO : STDERR_FILENO;
}

bool console_is_file(void)
{
    return settings.log_path[0] && strcmp(settings.log_path, "stderr") != 0 &&
           strcmp(settings.log_path, "stdout") != 0;
}

/* Once a program closes stderr, the next file it opens takes the number, and a message would
 * corrupt that file. HDF5 opens for reading and writing; redirections do not. */
static bool is_data_file(int descriptor)
{
    struct stat status;

    return fileno(descriptor == STDOUT_FILENO ? stdout : stderr) != descriptor ||
           (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink > 0 &&
            (fcntl(descriptor, F_GETFL) & (O_ACCMODE | O_APPEND)) == O_RDWR);
}

static void write_standard(const struct text *message)
{
    if (is_data_file(standard_descriptor()))
        return;
    write_quietly(standard_descriptor(), text_string(message), message->length, -1);
    if (message->failed && message->length && !string_ends(message->data, "\n"))
        write_quietly(standard_descriptor(), "\n", 1, -1);
}

static bool write_log(const struct text *message)
{
    static bool complained;
    char path[OPTION_TEXT_SIZE + 16];
    struct text complaint = {0};

    snprintf(path, sizeof path, "%s.%d", settings.log_path, (int)getpid());
    int log = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0666);
    int error = log < 0 ? errno : write_quietly(log, text_string(message), message->length, -1);
    if (log >= 0)
        close(log);
    if (error && !complained) {
        complained = true;
        text_add(&complaint, "h5san: cannot write to log_path ");
        text_visible(&complaint, path);
        text_format(&complaint, ": %s; using stderr\n", strerror(error));
        write_standard(&complaint);
    }
    text_free(&complaint);
    return !error;
}

void console_write(const struct text *message)
{
    if (!console_is_file() || !write_log(message))
        write_standard(message);
}

void console_say(const char *format, ...)
{
    /* This also says that memory ran out, so it has room for an escape of every byte. */
    char plain[2048], room[4 * sizeof plain + 16];
    struct text message = {.data = room, .capacity = sizeof room};
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(plain, sizeof plain, format, arguments);
    va_end(arguments);
    if (!siblings_may_say(plain))
        return;
    text_add(&message, "h5san: ");
    text_visible(&message, plain);
    text_add(&message, "\n");
    console_write(&message);
}

bool console_has_color(void)
{
    return options_use_color(settings.color, console_is_file() ? -1 : standard_descriptor());
}
