// SPDX-License-Identifier: GPL-2.0-only
#include "builtin.h"

static const struct command *const commands[] = {
	&stat_command,
	NULL,
};

int main(int argc, char **argv)
{
	return command__dispatch(commands, argc, argv);
}
