#include "helpers/support.hpp"

namespace lateconf::test {
namespace {

Value mask_text(const std::string& text) { return mask_secret(Definition{.name = "plain"}, text); }

TEST_CASE("a token or password in a URL is masked") {
  CHECK(mask_text("https://TOKEN@host") == "https://********@host");
  CHECK(mask_text("git+https://TOKEN@a.org:8443/repo.git@v1") == "git+https://********@a.org:8443/repo.git@v1");
  CHECK(mask_text("https://TOKEN@host:8443/repo@v1") == "https://********@v1");
  CHECK(mask_text("https://TOKEN:@host/") == "https://********@host/");
  CHECK(mask_text("https://TOKEN:x-oauth-basic@host/") == "https://********@host/");
  CHECK(mask_text("https://TOKEN@[2001:db8::5]:8443/") == "https://********@[2001:db8::5]:8443/");
  CHECK(mask_text("https://host/?a=1&access_token=TOKEN&b=2") == "https://host/?a=1&access_token=********&b=2");
  CHECK(mask_text("https://a:one@x/,https://b:two@y/") == "https://a:********@x/,https://b:********@y/");
}

TEST_CASE("a URL's password is masked whatever it holds") {
  for (const char* user : {"me", "me@example.org", ""}) {
    for (const char* password :
         {"pa/ss", "/pass", "pass/", "p@s/s", "a/b@c/d", "p?s#s", "p:s/s", "[p'\"", "123456/ab"}) {
      const std::string start = std::string{"https://"} + user + ":";
      CAPTURE(user, password);
      CHECK(mask_text(start + password + "@host/api/") == start + "********@host/api/");
    }
  }
  CHECK(mask_text("https://me:12/ab@host/") == "https://me:********@host/");
  CHECK(mask_text("https://me:pass@a.org/@scope/name") == "https://me:********@a.org/@scope/name");
  CHECK(mask_text("https://john.doe:42/SECRET@hub/") == "https://john.doe:********@hub/");
  CHECK(mask_text("https://localhost:443/SECRET@hub/") == "https://localhost:********@hub/");
  CHECK(mask_text("https://me:pa ss@host/") == "https://me:********");
  CHECK(mask_text("https://me:pa://ss@host/") == "https://me:********");
}

TEST_CASE("the password of a Redis address is masked in each of its forms") {
  for (const std::string address : {"cache:6379:0:", "cache:80:0:", "10.0.0.1:80:0:", "[fd00::1]:6379:0:", ":6379:0:",
                                    "tls://cache:6379:12:", "one:26379;two:26379:0:", "\"cache:6379:0:"}) {
    CHECK(mask_text(address + "pa:ss") == address + "********");
  }
}

TEST_CASE("a secret on a later line of a value is masked") {
  for (const std::string start : {"me\ntoken =", "me\nmy-token=", "me\napi key:", "{\n\"password\":", "-v\n--password=",
                                  "me\nconnection = cache:6379:0:"}) {
    CHECK(mask_text(start + "hunter2") == start + "********");
  }
}

TEST_CASE("what only looks like a password is shown") {
  for (const char* text : {"-J fd00:10:20::1 -o X=y",
                           "fd00:10:20::1",
                           "fd00:100:20::1",
                           "2001:470:1:2:3:4:5:6/64",
                           "fd00:100:20::1,fd00::2",
                           "-C\n-o HostName=fd00:100:20::1",
                           "https://[2001:db8:1::5]/api/",
                           "https://[2001:470:1::5]:8443/a@b",
                           "00:11:22:33:44:55",
                           "2020-01-01T10:20:30:400",
                           "ssh://git@host/repo",
                           "git+ssh://git@host:22/repo",
                           "git@host:repo",
                           "https://a.org:5001/@scope/name",
                           "git+https://a.org/repo.git@v1",
                           "file:///workspace/job@2",
                           "https://a.org/?page=2&ref=main",
                           "alpine:3.19@sha256:0a1b",
                           "/a:/workspace/job@2",
                           "-J me@one:22,me@two:22",
                           "ssh -p 2222 -o StrictHostKeyChecking=accept-new -o HostKeyAlgorithms=+ssh-rsa",
                           "-o PreferredAuthentications=publickey -o NumberOfPasswordPrompts=3",
                           "SSH_AUTH_SOCK=/run/agent",
                           "--vault-password-file /etc/vault",
                           "/srv/secrets:/run/secrets:ro",
                           "https://auth:8443/",
                           "-C\n-o PasswordAuthentication=no"}) {
    CHECK(mask_text(text) == text);
  }
}

TEST_CASE("a secret that a word inside a value assigns is masked") {
  const Definition any{.name = "A"};
  CHECK(mask_secret(any, List{"DB_PASSWORD=a b", "host=x password=y", "TZ=UTC"}) ==
        List{"DB_PASSWORD=********", "host=x password=********", "TZ=UTC"});
  CHECK(mask_secret(any, "-o PasswordAuthentication=no") == "-o PasswordAuthentication=no");
  CHECK(mask_secret(any, Dict{{"Authorization", "Bearer x"}})["Authorization"] == "********");
}

TEST_CASE("a token or query parameter is masked whatever it holds") {
  for (const std::string token : {"ab/cd", "/abcd", "abcd/", "ab.cd/ef", "a?b#c", "a/b:c"}) {
    CAPTURE(token);
    CHECK(mask_text("https://" + token + "@hub/api/") == "https://********@hub/api/");
  }
  for (const std::string prefix : {"https://hub/?sig=", "https://hub/?key=", "https://hub/?v=2&X-Amz-Signature=",
                                   "https://hub/?code=", "https://hub/?", "hub/api?key=", "https://hub/#id_token="}) {
    CHECK(mask_text(prefix + "hunter2") == prefix + "********");
  }
  CHECK(mask_text("https://hub/?key=abc&v=2") == "https://hub/?key=********&v=2");
  CHECK(mask_text("https://hub/?token=ab@cd") == "https://********");
}

TEST_CASE("the password of an address without a scheme is masked") {
  CHECK(mask_text("me:SECRET@hub:3128") == "me:********@hub:3128");
  CHECK(mask_text("-x http_proxy=me@a.org:p/s@s@hub -v") == "-x http_proxy=me@a.org:********@hub -v");
}

TEST_CASE("a secret argument or assignment is masked with all that follows it") {
  const std::string prefix =
      GENERATE("sshpass -p ", "/usr/bin/sshpass -v -p", "sshpass -vp ", "-o ProxyCommand=\"sshpass -p ",
               "-oProxyCommand=sshpass -p ", "curl -su ", "docker login -p ", "mysql -p", "ncat --proxy-auth ",
               "tool --api-key ", "tool --password ", "DOCKER_AUTH_CONFIG=", "SSHPASS=", "GITHUB_TOKEN_RO=",
               "API_KEY_2=", "Name=a;AccountKey=", "host=a password =", R"({"hub": {"auth":)",
               "-H 'Authorization:", "Bearer ", "-----BEGIN RSA PRIVATE KEY-----");
  const std::string secret = prefix.ends_with(':') ? " 'a b'\nc" : "'a b'\nc";
  CHECK(mask_text(prefix + secret) == prefix + "********");
}

TEST_CASE("secrets are masked across the items of a list, and under a table's secret keys") {
  const Definition plain{.name = "A"};
  CHECK(mask_secret(plain, List{"sshpass", "-p", "hunter2", "ssh"}) == List{"sshpass", "-p", "********", "ssh"});
  CHECK(mask_secret(plain, List{"mysql", "-phunter2", "--token", 1234}) ==
        List{"mysql", "-p********", "--token", "********"});
  CHECK(mask_secret(plain, List{"ssh", "-p", "22"}) == List{"ssh", "-p", "22"});
  CHECK(mask_secret(plain,
                    Dict{{"password", 1234}, {"tokens", List{"a"}}, {"DOCKER_AUTH_CONFIG", "{}"}, {"auth", true}}) ==
        Dict{{"password", "********"}, {"tokens", "********"}, {"DOCKER_AUTH_CONFIG", "********"}, {"auth", true}});
}

TEST_CASE("no part of a random URL password is shown") {
  std::mt19937 generator{23};
  constexpr std::string_view alphabet = "XYZ42/@:?#&=.'\"[],;";
  for (int iteration = 0; iteration < 5000; ++iteration) {
    std::string password;
    for (auto count = 1 + generator() % 8; count > 0; --count) password += alphabet[generator() % alphabet.size()];
    const std::string text = to_string(mask_text("https://john.doe:" + password + "Z@hub/api"));
    CAPTURE(password, text);
    REQUIRE(text.find_first_of("XYZ42") == std::string::npos);
  }
}

}  // namespace
}  // namespace lateconf::test
