/** The names that OAuth's RFCs give its codes, tokens and secrets, as alternatives of a pattern. */
export const OAUTH_SECRET_NAMES =
  'code|code_verifier|device_code|password|assertion|client_assertion|client_secret|token|(?:access|refresh|id|subject|actor|registration_access)_token';
