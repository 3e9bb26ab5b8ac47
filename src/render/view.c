#include "render/view.h"

void render_flush(struct text *out, const struct view *view)
{
    if (out->failed)
        must(NULL);
    fwrite(text_string(out), 1, out->length, view->stream);
    text_clear(out);
}
