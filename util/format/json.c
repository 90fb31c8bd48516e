// SPDX-License-Identifier: GPL-2.0-only
#include "format/json.h"

#include <math.h>

#include "base/text.h"

json_t *json__text(const char *text)
{
	__free char *utf8 = text__utf8(text);

	return json_string_nocheck(utf8);
}

json_t *json__text_or_null(const char *text)
{
	return text ? json__text(text) : json_null();
}

json_t *json__rounded(double value, int decimals)
{
	double scale = pow(10, decimals);

	return json_real(round(value * scale) / scale);
}

void json__write(FILE *out, json_t *json, bool pretty)
{
	json_dumpf(json, out,
		   JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15) | JSON_INDENT(pretty ? 4 : 0));
	fputc('\n', out);
	json_decref(json);
}
