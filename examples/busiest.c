/*
 * Prints the five threads of a kernel trace that used the most CPU time.
 *
 *     cc busiest.c $(pkg-config --cflags --libs tracemill) -o busiest
 *     ./busiest small.tar.xz
 */
#include <inttypes.h>
#include <stdio.h>
#include <tracemill/tracemill.h>

static void warn(void *context, const char *message)
{
	(void)context;
	fprintf(stderr, "warning: %s\n", message);
}

static struct tml_error *print_busiest(struct tml_trace *trace)
{
	const struct tml_query_opts opts = {
		.size = sizeof(opts), .columns = "tid,cpu_ns,name", .sort = "cpu_ns", .limit = 5
	};
	struct tml_result *result;
	struct tml_error *err = tml_trace_table(trace, "threads", &opts, &result);
	if (err)
		return err;
	const struct tml_datum *row;
	while (!(err = tml_result_next(result, &row)) && row)
		printf("%7" PRId64 " %12" PRIu64 " ns  %.*s\n", row[0].i, row[1].u,
		       (int)row[2].size, row[2].type == TML_DATUM_TEXT ? row[2].text : "");
	tml_result_close(result);
	return err;
}

int main(int argc, char **argv)
{
	if (argc != 2) {
		fputs("usage: busiest TRACE\n", stderr);
		return 2;
	}
	const struct tml_open_opts opts = { .size = sizeof(opts), .warn = warn };
	struct tml_trace *trace = NULL;
	struct tml_error *err = tml_trace_open(argv[1], &opts, &trace);
	if (!err)
		err = print_busiest(trace);
	tml_trace_close(trace);
	if (!err)
		return 0;
	fprintf(stderr, "busiest: %s\n", tml_error_message(err));
	tml_error_destroy(err);
	return 1;
}
