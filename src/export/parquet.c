#include "export/export.h"
#include "query/query.h"
#include "query/settle.h"
#include "write/parquet/writer.h"

static struct tml_error *write_parquet(const struct tml_source *source, struct tml_cursor **cursor,
				       struct tml_output *out)
{
	TML_TRY(tml_cursor_settle(cursor, TML_NO_LIMIT, &source->options.monitor));
	return tml_write_parquet(*cursor, source->options.jobs, out);
}

const struct tml_exporter tml_parquet_exporter = { .name = "parquet",
						   .write_table = write_parquet };
