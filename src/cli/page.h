#ifndef CLI_PAGE_H
#define CLI_PAGE_H

#include "cli/cli.h"
#include "report/page_options.h"

/* kl_page_read for the command in hand. */
static inline kl_status cli_page_prepare(cli_args *args, bool seed_is_secret, kl_page *page,
                                         kl_error *err)
{
    const kl_invocation call = {args->command->name,
                                {(const char *const *)args->operands, args->operand_count},
                                &args->settings,
                                seed_is_secret};
    return kl_page_read(&call, &args->pool, page, err);
}

#endif
