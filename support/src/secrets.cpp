#include "support/secrets.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <functional>

#include "support/numbers.hpp"
#include "support/text.hpp"

namespace lateconf::detail {

bool looks_secret(std::string_view name) {
  constexpr std::array<std::string_view, 23> endings{
      "password",   "passwd",       "passphrase",   "secret",      "token",         "apikey",
      "_pass",      "_pwd",         "_api_key",     "_access_key", "_secret_key",   "_private_key",
      "_auth_key",  "_conf_key",    "_license_key", "_shared_key", "_account_key",  "_integration_key",
      "_secret_id", "_credentials", "_webhook_url", "_client_key", "_authorization"};
  // Only the end of `name` matters, and callers pass whole lines.
  constexpr std::size_t max_size = std::ranges::max(endings, {}, &std::string_view::size).size();
  std::string suffix = "_" + lowercase(name.substr(name.size() - std::min(name.size(), max_size)));
  std::ranges::replace_if(suffix, std::not_fn(is_word), '_');
  return std::ranges::any_of(endings, [&](std::string_view ending) { return suffix.ends_with(ending); });
}

bool may_be_secret(std::string_view name) {
  const std::string lower_name = lowercase(name);
  const auto has_part = [&](std::string_view part) { return lower_name.contains(part); };
  return looks_secret(name) || std::ranges::any_of(std::array{"pas", "tok", "secr", "pwd", "cred"}, has_part) ||
         lower_name.ends_with("key");
}

namespace {

using TextSpans = std::vector<std::string_view>;

bool is_short_number(std::string_view text) {
  return !text.empty() && text.size() < min_secret_size && std::ranges::all_of(text, is_digit);
}

/// Returns the words of `name`, which is in snake, kebab or camel case, in lower case and without digits.
std::vector<std::string> split_name(std::string_view name) {
  std::vector<std::string> words;
  for (char previous = '_'; const char c : name) {
    if (is_lower(c) || is_upper(c)) {
      if (!is_upper(previous) && (is_upper(c) || !is_lower(previous))) words.emplace_back();
      words.back() += to_lower(c);
    }
    previous = c;
  }
  return words;
}

/// Returns whether any word of `name` denotes a credential, unless `name` denotes only its location.
bool has_credential_word(std::string_view name) {
  constexpr std::array locations{"dir", "file", "path", "sock", "stdin", "url"};
  constexpr std::array abbreviations{"dsn", "jwt", "pat", "pw", "sig"};
  constexpr std::array suffixes{"auth",   "authorization", "cookie", "cred",   "credential", "pass", "passphrase",
                                "passwd", "password",      "pwd",    "secret", "signature",  "token"};
  const auto has_suffix = [](const std::string& word, const std::string& suffix) {
    return word.ends_with(suffix) || word.ends_with(suffix + 's');
  };
  const auto is_credential = [&](const std::string& word) {
    return std::ranges::contains(abbreviations, word) ||
           std::ranges::any_of(suffixes, [&](const char* suffix) { return has_suffix(word, suffix); });
  };
  const std::vector<std::string> words = split_name(name);
  if (words.empty() || std::ranges::contains(locations, words.back())) return false;
  // Many options of ssh, such as StrictHostKeyChecking, name keys that are public.
  const bool is_about_public_key = std::ranges::contains(words, "host") || std::ranges::contains(words, "pubkey");
  const auto is_key = [&](const std::string& word) { return has_suffix(word, "key"); };
  return std::ranges::any_of(words, is_credential) || (!is_about_public_key && std::ranges::any_of(words, is_key));
}

/// Returns whether `address` is a qualified host name or an IP address, with or without a port.
bool is_qualified_host(std::string_view address) {
  const std::size_t colon = address.find(':');
  const std::string_view host = address.substr(0, colon);
  return (host.contains('.') || host == "localhost") && (colon == npos || is_short_number(address.substr(colon + 1)));
}

/// Returns the offset of the `@` that ends the credentials of `url`, which lacks its scheme, or `npos`. Credentials may
/// hold any character, so that is the last `@`, except for those of `host/@scope` and `host/repository.git@tag`.
std::size_t find_credentials_end(std::string_view url) {
  const std::string_view authority = url.substr(0, url.find_first_of("/?#"));
  std::size_t end = url.rfind('@');
  if (!is_qualified_host(authority.substr(authority.rfind('@') + 1))) return end;
  while (end != npos && end > authority.size() && (url[end - 1] == '/' || url.substr(0, end).ends_with(".git")))
    end = url.rfind('@', end - 1);
  return end;
}

/// Returns the password or token of `url`, which lacks its scheme. `prefix` ends with that scheme.
std::string_view find_url_secret(std::string_view prefix, std::string_view url) {
  const auto has_scheme = [&](std::string_view scheme) {
    return equal_ignoring_case(prefix.substr(prefix.size() - std::min(prefix.size(), scheme.size())), scheme);
  };
  const std::size_t end = find_credentials_end(url);
  if (end == npos || url.starts_with('[') || (url.starts_with('/') && (has_scheme("file") || has_scheme("unix"))))
    return {};
  const std::string_view credentials = url.substr(0, end);
  const std::size_t colon = credentials.find(':');
  if (colon == npos) return std::ranges::any_of(std::array{"ssh", "sftp", "rsync"}, has_scheme) ? "" : credentials;
  const std::string_view user = credentials.substr(0, colon);
  const std::string_view password = credentials.substr(colon + 1);
  const bool may_be_port = is_short_number(password.substr(0, password.find_first_of("/?#")));
  const bool user_may_be_token = password.empty() || password == "x-oauth-basic" || user.find_first_of("/?#") != npos ||
                                 (user.contains('@') && may_be_port);
  return user_may_be_token ? credentials : password;
}

/// Returns the password of `user:password@host`, which has no scheme.
std::string_view find_address_password(std::string_view word) {
  const std::size_t end = word.rfind('@');
  const std::size_t colon = word.find(':');
  if (end == npos || colon > end || word.substr(end).starts_with("@sha256:")) return {};
  const std::string_view user = word.substr(0, colon);
  const std::string_view password = word.substr(colon + 1, end - colon - 1);
  const bool is_path = user.substr(user.rfind('=') + 1).contains('/');
  const bool is_jump_list = user.contains('@') && password.contains(',') && is_short_number(split(password, ',')[0]);
  return is_path || is_jump_list ? "" : password;
}

/// Adds the values of the query parameters in `word`. A signature or key can have any name, so only short values are
/// left out.
void add_query_secrets(std::string_view word, TextSpans& secrets) {
  const std::size_t start = word.find_first_of("?&");
  if (start == npos) return;
  const bool is_url = word.contains("://");
  for (const std::string_view parameter : split(word.substr(start + 1), '&')) {
    const std::size_t sign = parameter.find('=');
    if (sign == 0 || (sign == npos && (!is_url || parameter.contains('@')))) continue;
    std::string_view value = parameter.substr(sign + 1);
    value = value.substr(0, value.find_last_not_of("\"',]") + 1);
    if (value.size() >= min_secret_size || (sign != npos && is_secret_assignment(parameter.substr(0, sign), value)))
      secrets.push_back(value);
  }
}

/// Adds the secrets of the addresses in `word`, which holds no white space.
void add_address_secrets(std::string_view word, TextSpans& secrets) {
  constexpr std::string_view separator = "://";
  add_query_secrets(word, secrets);
  std::string_view prefix = word.substr(0, word.find(separator));
  secrets.push_back(find_address_password(prefix));
  while (prefix.size() < word.size()) {
    word.remove_prefix(prefix.size() + separator.size());
    const std::string_view url = word.substr(0, word.find(separator));
    secrets.push_back(find_url_secret(prefix, url));
    prefix = url;
  }
}

/// Returns the offset of the password in the Redis address `host:port:database:password`, or `npos`. A scheme may come
/// first, and `;` separates sentinels. A setting of type `path` adds a directory before it, and shortens `://` to `:/`.
std::size_t find_redis_password(std::string_view text) {
  if (!text.contains(':')) return npos;
  std::string_view rest = text.substr(text.starts_with('"') || text.starts_with('\'') ? 1 : 0);
  const bool is_path = rest.starts_with('/');
  if (is_path) rest.remove_prefix(rest.rfind('/', rest.find(':')) + 1);
  const auto take = [&](auto predicate) { return take_while(rest, predicate); };
  const auto skip = [&](std::string_view mark) { return consume(rest, mark); };
  const auto is_host = [](char c) { return is_word(c) || c == '.' || c == '-'; };
  in6_addr address{};
  if (::inet_pton(AF_INET6, std::string{rest.substr(0, rest.find_first_of(" ,/%\"'"))}.c_str(), &address) == 1)
    return npos;
  if (const std::string_view start = rest; take(is_host).empty() || !skip(is_path ? ":/" : "://")) rest = start;
  do {
    const bool bracketed = skip("[");
    const std::string_view host = bracketed ? take([](char c) { return c != ']'; }) : take(is_host);
    if ((bracketed && !skip("]")) || !skip(":")) return npos;
    // Pairs of digits are a time of day or a MAC address.
    const bool may_be_pair = host.size() <= 2 || (is_digit(host.back()) && !host.contains('.'));
    if (take(is_digit).size() < (may_be_pair ? 3U : 1U)) return npos;
  } while (skip(";"));
  return skip(":") && !take(is_digit).empty() && skip(":") && !rest.empty() ? text.size() - rest.size() : npos;
}

/// Returns the offset of the first secret value in `NAME=value`, `Name: value` or `"name":value`, or `npos`.
std::size_t find_assigned_secret(std::string_view text) {
  for (std::size_t sign = 0; (sign = text.find_first_of("=:", sign + 1)) != npos && sign + 1 < text.size();) {
    const std::string_view key = text.substr(0, text.find_last_not_of(" \t\"'\\", sign - 1) + 1);
    if (text[sign] == ':' && key.size() == sign && text[sign + 1] != ' ') continue;
    std::size_t start = key.size();
    while (start > 0 && (is_word(key[start - 1]) || key[start - 1] == '-')) --start;
    const bool is_query_parameter = start > 0 && (key[start - 1] == '?' || key[start - 1] == '&');
    const std::string_view value = trim_left(text.substr(sign + 1)).substr(0, min_secret_size);
    if (!is_query_parameter &&
        is_secret_assignment(key.substr(start), value.substr(0, value.find_first_of(" \n\"',;}"))))
      return sign + 1;
  }
  return npos;
}

/// Returns the offset of the first secret argument of a command in `text`, or `npos`.
std::size_t find_secret_argument(std::string_view text) {
  SecretOptionScanner scanner;
  for (const std::string_view word : split_words(text, " \t\r\n\"',[]")) {
    if (const std::size_t offset = scanner.find_secret(word); offset != npos)
      return text.find_first_not_of(' ', static_cast<std::size_t>(word.data() - text.data()) + offset);
  }
  return npos;
}

/// Returns the offset of the secret that ends `line`, or `npos`. An indented key is parsed as part of the value above
/// it, so a line with `is_continuation` may assign a setting.
std::size_t find_secret_in_line(std::string_view line, bool is_continuation) {
  if (const std::size_t start = find_redis_password(line); start != npos || !is_continuation) return start;
  const std::size_t sign = line.find_first_of("=:");
  if (sign == npos) return npos;
  // With a space it is more likely an option, such as `-o PasswordAuthentication=no`.
  const std::string_view key = unquote(trim(line.substr(0, sign)));
  if (key.contains(' ') ? looks_secret(key) : may_be_secret(key)) return sign + 1;
  const std::string_view value = trim_left(line.substr(sign + 1));
  const std::size_t start = line[sign] == '=' ? find_redis_password(value) : npos;
  return start == npos ? npos : line.size() - value.size() + start;
}

/// Returns the offset of the first password that a space or `://` separates from the `@` of its URL, or `npos`.
std::size_t find_split_password(std::string_view text) {
  const std::string_view head = text.substr(0, text.rfind('@') + 1);
  for (std::size_t start = 0; (start = head.find("://", start)) != npos;) {
    start += 3;
    const std::size_t next_scheme_end = head.find("://", start);
    std::string_view url = head.substr(start, next_scheme_end == npos ? npos : next_scheme_end + 1 - start);
    url = url.substr(0, url.find_first_of(" \t\r\n"));
    const std::size_t colon = url.find_first_of(":/[");
    if (colon == npos || url[colon] != ':' || url.contains('@')) continue;
    const bool is_url_list = url.substr(0, colon).contains(',') || is_digit(head[start + colon + 1]);
    if (is_identifier(url.substr(colon + 1, 1)) || (url.ends_with(':') && !is_url_list)) return start + colon + 1;
  }
  return npos;
}

/// Returns the offset of the first secret in `text` whose end is unknown, or `npos`.
std::size_t find_unbounded_secret(std::string_view text) {
  constexpr std::string_view pem_header_end = "PRIVATE KEY-----";
  const std::size_t pem_header = text.find(pem_header_end);
  const std::size_t first =
      std::min({pem_header == npos ? npos : pem_header + pem_header_end.size(), find_assigned_secret(text),
                find_secret_argument(text), find_split_password(text)});
  for (const std::string_view line : split(text, '\n')) {
    const auto line_start = static_cast<std::size_t>(line.data() - text.data());
    if (const std::size_t offset = find_secret_in_line(line, line_start > 0); offset != npos)
      return std::min(first, line_start + offset);
  }
  return first;
}

/// Returns the offset just past `option` in `word`, which may be a cluster of short options such as `-vp`, or `npos`.
std::size_t find_option_end(std::string_view word, std::string_view option) {
  if (word.starts_with(option)) return option.size();
  const std::size_t letter = option.size() == 2 ? word.find(option.back()) : npos;
  return letter != npos && is_identifier(word.substr(1, letter)) ? letter + 1 : npos;
}

}  // namespace

bool is_secret_assignment(std::string_view name, std::string_view value) {
  return looks_secret(name) || (!parse_boolean(value) && !is_short_number(value) && has_credential_word(name));
}

std::size_t SecretOptionScanner::find_secret(std::string_view word) {
  struct PasswordOption {
    std::string_view program;
    std::string_view option;
  };
  // `login` is the subcommand of docker, podman, helm and others.
  static constexpr auto password_options = std::to_array<PasswordOption>({{"curl", "-u"},
                                                                          {"curl", "-U"},
                                                                          {"curl", "--user"},
                                                                          {"curl", "--proxy-user"},
                                                                          {"ipmitool", "-P"},
                                                                          {"ldapsearch", "-w"},
                                                                          {"login", "-p"},
                                                                          {"mariadb", "-p"},
                                                                          {"mysql", "-p"},
                                                                          {"mysqldump", "-p"},
                                                                          {"redis-cli", "-a"},
                                                                          {"sshpass", "-p"}});
  const std::string_view name = word.substr(word.find_last_of("/=(`") + 1);
  const auto found = std::ranges::find(password_options, name, &PasswordOption::program);
  if (found != password_options.end()) program_ = found->program;
  if (!word.starts_with('-')) return equal_ignoring_case(name, "bearer") ? word.size() : npos;
  for (const auto& [program, option] : password_options) {
    if (program != program_ || found != password_options.end()) continue;
    if (const std::size_t end = find_option_end(word, option); end != npos) return end;
  }
  return !word.contains('=') && is_secret_assignment(word, {}) ? word.size() : npos;
}

std::vector<std::string_view> split_words(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find_first_of(separators));
    if (!word.empty()) words.push_back(word);
    text.remove_prefix(std::min(word.size() + 1, text.size()));
  }
  return words;
}

std::string mask_secrets_inside(std::string_view text) {
  // Each rule reads the original text, so where two disagree about an address, the secrets of both are masked.
  TextSpans secrets{text.substr(std::min(find_unbounded_secret(text), text.size()))};
  for (const std::string_view word : split_words(text, " \t\r\n")) add_address_secrets(word, secrets);
  std::erase(secrets, "");
  std::ranges::sort(secrets, {}, &std::string_view::data);
  std::string result;
  const char* position = text.data();
  for (const std::string_view secret : secrets) {
    if (secret.data() > position || result.empty()) result.append(position, secret.begin()).append(mask);
    position = std::max(position, secret.data() + secret.size());
  }
  return result.append(position, text.data() + text.size());
}

}  // namespace lateconf::detail
