/**
 * workerd ends a response whose stream has failed as if it were whole, so HTTP alone cannot show that an export broke
 * off. A request may send this header with a token of up to 64 letters, digits and dashes. The response then repeats
 * the header, and its body ends with the token's bytes, which are written only after the whole export.
 */
export const END_MARK_HEADER = "pawl-end-mark";
