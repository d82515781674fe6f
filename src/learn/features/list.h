/* The features, as rows of KL_FEATURE(id, name, unit, meaning) for the includer to define. A model
 * stores the names, so a feature that is measured differently needs a new one. */
KL_FEATURE(BUF_GATES, "buf_gates", COUNT, "buffers")
KL_FEATURE(NOT_GATES, "not_gates", COUNT, "inverters")
KL_FEATURE(AND_GATES, "and_gates", COUNT, "AND gates")
KL_FEATURE(NAND_GATES, "nand_gates", COUNT, "NAND gates")
KL_FEATURE(OR_GATES, "or_gates", COUNT, "OR gates")
KL_FEATURE(NOR_GATES, "nor_gates", COUNT, "NOR gates")
KL_FEATURE(XOR_GATES, "xor_gates", COUNT, "XOR gates")
KL_FEATURE(XNOR_GATES, "xnor_gates", COUNT, "XNOR gates")
KL_FEATURE(MUX_GATES, "mux_gates", COUNT, "multiplexers")
KL_FEATURE(LUT_GATES, "lut_gates", COUNT, "fixed look-up tables")
KL_FEATURE(GATES, "gates", COUNT, "gates as written")
KL_FEATURE(INPUTS, "inputs", COUNT, "data inputs")
KL_FEATURE(OUTPUTS, "outputs", COUNT, "outputs")
KL_FEATURE(KEY_BITS, "key_bits", COUNT, "key bits")

KL_FEATURE(NODES, "nodes", COUNT, "simple gates in all")
KL_FEATURE(DEPTH, "depth", COUNT, "simple gates on the longest path")
KL_FEATURE(MEAN_DEPTH, "mean_depth", COUNT, "simple gates on the longest path to a typical output")
KL_FEATURE(XOR_SHARE, "xor_share", SHARE, "logic that is XORs of data signals")
KL_FEATURE(MEAN_SUPPORT, "mean_support", COUNT, "inputs that a typical output depends on")
KL_FEATURE(MAX_SUPPORT, "max_support", COUNT, "inputs that the widest output depends on")
KL_FEATURE(SKEWED, "skewed", SHARE, "signals that hardly ever switch")
KL_FEATURE(OBSERVABILITY, "observability", SHARE,
           "patterns on which a typical signal reaches an output")
KL_FEATURE(INPUT_SPREAD, "input_spread", COUNT, "outputs that one changed input changes")
KL_FEATURE(OUTPUT_ACTIVITY, "output_activity", SHARE, "outputs that differ between two patterns")
KL_FEATURE(LOOPS, "loops", COUNT, "wires that close a loop")

KL_FEATURE(KEYED_OUTPUTS, "keyed_outputs", COUNT, "outputs that the key reaches")
KL_FEATURE(KEYED_NODES, "keyed_nodes", COUNT, "simple gates that the key reaches")
KL_FEATURE(KEY_DENSITY, "key_density", COUNT, "key bits for each gate that the key reaches")
KL_FEATURE(KEYS_PER_INPUT, "keys_per_input", COUNT, "key bits for each input")
KL_FEATURE(KEYS_PER_OUTPUT, "keys_per_output", COUNT, "key bits for each locked output")
KL_FEATURE(CONE_KEYS_LOW, "cone_keys_low", COUNT, "key bits behind a lightly locked output")
KL_FEATURE(CONE_KEYS, "cone_keys", COUNT, "key bits behind a typical locked output")
KL_FEATURE(CONE_KEYS_MAX, "cone_keys_max", COUNT, "key bits behind the most locked output")
KL_FEATURE(CONE_OVERLAP, "cone_overlap", SHARE, "locked outputs that a typical key bit reaches")
KL_FEATURE(PEEL_MAX, "peel_max", COUNT, "most key bits to find at once, going output by output")
KL_FEATURE(PEEL_MEAN, "peel_mean", COUNT,
           "key bits to find at once before a typical output is right")
KL_FEATURE(SERIES, "series", COUNT, "key gates in series before a typical locked output")
KL_FEATURE(SERIES_MAX, "series_max", COUNT, "most key gates in series")
KL_FEATURE(XOR_KEYS, "xor_keys", SHARE, "uses of key bits that invert a signal")
KL_FEATURE(SELECT_KEYS, "select_keys", SHARE, "uses of key bits that choose between signals")
KL_FEATURE(TABLE_KEYS, "table_keys", SHARE, "uses of key bits as table entries")

KL_FEATURE(ERROR_RATE, "error_rate", SHARE, "patterns that a random key gets wrong")
KL_FEATURE(DISTANCE, "distance", SHARE, "locked output bits that a random key gets wrong")
KL_FEATURE(WRONG_OUTPUTS, "wrong_outputs", COUNT,
           "outputs that a random key gets wrong in a pattern")
KL_FEATURE(DISTANCE_64, "distance_64", SHARE,
           "output bits that are wrong and lie behind over 64 key bits")
KL_FEATURE(DISTANCE_256, "distance_256", SHARE,
           "output bits that are wrong and lie behind over 256 key bits")
KL_FEATURE(DISTANCE_1024, "distance_1024", SHARE,
           "output bits that are wrong and lie behind over 1,024 key bits")
KL_FEATURE(CONE_LOAD, "cone_load", COUNT, "key bits behind an output, weighted by its error rate")
KL_FEATURE(SERIES_LOAD, "series_load", COUNT,
           "key gates in series before an output, weighted by its error rate")
KL_FEATURE(PEEL_LOAD, "peel_load", COUNT,
           "key bits to find at once for an output, weighted by its error rate")
KL_FEATURE(WIDE_LOAD, "wide_load", COUNT,
           "key bits behind an output of over 20 inputs, weighted by its error rate")
KL_FEATURE(NEAR_DISTANCE, "near_distance", SHARE,
           "locked output bits that are wrong with 1 key bit in 16 wrong")
KL_FEATURE(NEAR_ERROR_RATE, "near_error_rate", SHARE,
           "patterns that are wrong with 1 key bit in 16 wrong")
KL_FEATURE(STEEPNESS, "steepness", SHARE,
           "a random key's errors that 1 wrong key bit in 16 already causes")
KL_FEATURE(BIT_ERROR_RATE, "bit_error_rate", SHARE, "patterns that one wrong key bit spoils")
KL_FEATURE(BIT_SPREAD, "bit_spread", COUNT, "outputs that one wrong key bit spoils, where it shows")
KL_FEATURE(ACTIVE_BITS, "active_bits", COUNT, "key bits that matter to a single pattern")
KL_FEATURE(SILENT_BITS, "silent_bits", SHARE, "key bits that no random pattern shows")
KL_FEATURE(MASKING, "masking", SHARE, "a key bit's effects that other key bits can mask")
KL_FEATURE(KEYED_SKEW, "keyed_skew", SHARE, "key-dependent signals that hardly ever switch")

KL_FEATURE(CROWDED_LOAD, "crowded_load", COUNT,
           "key bits behind a wrong output, weighted by their density")
KL_FEATURE(MASKED_LOAD, "masked_load", COUNT,
           "key bits to find at once, weighted by how they mask each other")
KL_FEATURE(MASKED_BITS, "masked_bits", COUNT,
           "key bits that matter to a pattern, weighted by their masking")
KL_FEATURE(TABLE_LOAD, "table_load", COUNT,
           "table entries in the key, weighted by the errors that they cause")
KL_FEATURE(TOTAL_LOAD, "total_load", COUNT,
           "key bits behind all the outputs that a random key gets wrong")
