/** Files that are secrets by their name, whatever a scanner makes of their content. */
export const SECRET_FILE =
  /(^|\/)(\.env(\..*)?|[^/]*\.env|\.envrc|\.(npmrc|netrc|pypirc|pgpass|htpasswd|git-credentials)|id_(rsa|dsa|ecdsa|ed25519)[^/]*|[^/]*(secret|credential|password)s?(\.(json|ya?ml|txt|toml|ini|conf|properties|xml))?|[^/]*\.(pem|key|p12|pfx|jks|keystore|kdbx|tfvars|tfstate))$|(^|\/)\.?secrets?\/|(^|\/)\.(ssh|aws|gnupg)\//i;
