#include "export/stacks/svg.h"

#include <xxhash.h>

#include "export/export.h"

enum {
	SHADES = 3
};

enum hue {
	HUE_PROJECT,
	HUE_PACKAGE,
	HUE_NATIVE,
	HUE_RUNTIME,
	HUE_COUNT,
};

static const struct tml_colour hues[HUE_COUNT] = {
	[HUE_PROJECT] = { "project", "project script" },
	[HUE_PACKAGE] = { "package", "package script" },
	[HUE_NATIVE] = { "native", "native or other code" },
	[HUE_RUNTIME] = { "runtime", "runtime or kernel" },
};

static enum hue find_hue(const struct tml_picture *picture, const struct tml_box *box)
{
	const struct tml_function *function = tml_picture_function(picture, box);
	if (function->kind != TML_CODE_SCRIPT)
		return function->kind == TML_CODE_RUNTIME ? HUE_RUNTIME : HUE_NATIVE;
	const char *file = tml_stacks_name(picture->stacks, function->file).data;
	return strstr(file, "node_modules") ? HUE_PACKAGE : HUE_PROJECT;
}

static void put_amount(struct tml_buf *buf, const struct tml_flame *flame, __int128 amount)
{
	tml_buf_puts(buf, tml_measure_label(flame->tree.measure, amount).text);
}

static void put_total(const struct tml_picture *picture, const struct tml_box *box,
		      struct tml_buf *buf)
{
	const struct tml_flame *flame = picture->flame;
	__int128 whole = flame->boxes.data->width;
	tml_buf_puts(buf, "total ");
	put_amount(buf, flame, box->total);
	tml_buf_puts(buf, " (");
	tml_picture_put_percent(buf, box->width, whole, box->width < whole / 1000 ? 4 : 2);
	tml_buf_putc(buf, ')');
}

static void put_total_and_self(const struct tml_picture *picture, const struct tml_box *box,
			       struct tml_buf *buf)
{
	put_total(picture, box, buf);
	tml_buf_puts(buf, ", self ");
	put_amount(buf, picture->flame, box->self);
}

static void put_classes(const struct tml_picture *picture, const struct tml_box *box,
			struct tml_buf *buf)
{
	struct tml_text name = tml_picture_name(picture, box);
	// A function has the same shade in every graph.
	unsigned shade = (unsigned)(XXH3_64bits(name.data, name.size) % SHADES);
	tml_buf_printf(buf, "%s s%u", hues[find_hue(picture, box)].class, shade);
}

static void put_title(const struct tml_picture *picture, struct tml_buf *buf)
{
	const struct tml_flame *flame = picture->flame;
	tml_picture_put_path(buf, flame->tree.source->path);
	tml_buf_puts(buf, ": ");
	tml_picture_put_text(buf, tml_text_of(flame->tree.measure->name));
	tml_buf_puts(buf, ", ");
	struct tml_label total = tml_measure_label(flame->tree.measure, flame->boxes.data->total);
	tml_picture_put_text(buf, tml_text_of(total.text));
}

static void fill_legend(struct tml_picture *picture)
{
	bool is_used[HUE_COUNT] = { 0 };
	tml_vec_each(box, &picture->flame->boxes)
		is_used[find_hue(picture, box)] |= box->function != 0;
	for (size_t i = 0; i < HUE_COUNT; i++) {
		if (is_used[i])
			picture->legend[picture->colour_count++] = hues[i];
	}
}

static void put_notes(const struct tml_picture *picture, struct tml_buf *buf)
{
	const struct tml_box *all = picture->flame->boxes.data;
	if (all->width != all->total)
		tml_buf_puts(buf, "Some weights are negative; widths and shares ignore signs. ");
}

struct tml_error *tml_svg_draw(const struct tml_source *source, const struct tml_request *request,
			       struct tml_medium medium)
{
	TML_AUTO(tml_flame_deinit) struct tml_flame flame = { 0 };
	TML_TRY(tml_flame_init(&flame, source, request, medium.is_inverted));
	struct tml_picture picture = {
		&flame,	     flame.tree.stacks,
		put_title,   put_notes,
		put_classes, .put_weights = medium.is_inverted ? put_total : put_total_and_self,
	};
	fill_legend(&picture);
	return medium.render(&picture, medium.context);
}

static struct tml_error *write_svg(const struct tml_source *source,
				   const struct tml_request *request, struct tml_output *out)
{
	return tml_svg_draw(source, request, tml_svg_medium(out));
}

const struct tml_exporter tml_svg_exporter = { .name = "svg", .write = write_svg };
