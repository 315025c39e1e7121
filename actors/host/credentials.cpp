#include "host/credentials.hpp"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <memory>

#include "base/json.hpp"

namespace orrery {
namespace {

template <class Object, void (*release)(Object*)>
using Owned = std::unique_ptr<Object, decltype([](Object* object) { release(object); })>;
using PrivateKey = Owned<EVP_PKEY, EVP_PKEY_free>;
using Certificate = Owned<X509, X509_free>;
using TextBuffer = Owned<BIO, BIO_free_all>;

constexpr std::int64_t ticket_version = 1;

void require_of_openssl(bool succeeded) {
  if (!succeeded) {
    throw std::runtime_error("OpenSSL cannot make the run's certificates");
  }
}

PrivateKey make_key() {
  PrivateKey key(EVP_EC_gen("P-256"));
  require_of_openssl(key != nullptr);
  return key;
}

/// With no issuer it is a CA that signs itself.
Certificate certify(const std::string& name, EVP_PKEY* key, X509* issuer, EVP_PKEY* issuer_key) {
  Certificate certificate(X509_new());
  X509* made = certificate.get();
  const Owned<X509_EXTENSION, X509_EXTENSION_free> role(
      X509V3_EXT_conf_nid(nullptr, nullptr, NID_basic_constraints,
                          issuer == nullptr ? "critical,CA:TRUE" : "CA:FALSE"));
  // The dates admit any host's clock. What ends a certificate's use is the end of its run.
  require_of_openssl(
      made != nullptr && role != nullptr && X509_set_version(made, X509_VERSION_3) == 1 &&
      ASN1_INTEGER_set(X509_get_serialNumber(made), std::ssize(name)) == 1 &&
      ASN1_TIME_set_string_X509(X509_getm_notBefore(made), "19700101000000Z") == 1 &&
      ASN1_TIME_set_string_X509(X509_getm_notAfter(made), "99991231235959Z") == 1 &&
      X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "CN", MBSTRING_ASC,
                                 reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1,
                                 0) == 1 &&
      X509_set_issuer_name(made, X509_get_subject_name(issuer == nullptr ? made : issuer)) == 1 &&
      X509_set_pubkey(made, key) == 1 && X509_add_ext(made, role.get(), -1) == 1 &&
      X509_sign(made, issuer_key, EVP_sha256()) > 0);
  return certificate;
}

template <class Write>
std::string pem_text(Write write) {
  const TextBuffer buffer(BIO_new(BIO_s_mem()));
  require_of_openssl(write(buffer.get()) == 1);
  char* text = nullptr;
  const long size = BIO_get_mem_data(buffer.get(), &text);
  return {text, static_cast<std::size_t>(size)};
}

Identity make_identity(const std::string& name, X509* ca, EVP_PKEY* ca_key) {
  const PrivateKey key = make_key();
  const Certificate certificate = certify(name, key.get(), ca, ca_key);
  return {pem_text([&](BIO* out) { return PEM_write_bio_X509(out, ca); }),
          pem_text([&](BIO* out) { return PEM_write_bio_X509(out, certificate.get()); }),
          pem_text([&](BIO* out) {
            return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
          })};
}

/// CAF takes the process down over a file that it cannot load.
bool is_usable(const Identity& identity) {
  const auto open = [](const std::string& text) {
    return TextBuffer(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
  };
  const auto certificate_in = [&](const std::string& text) {
    return Certificate(PEM_read_bio_X509(open(text).get(), nullptr, nullptr, nullptr));
  };
  const Certificate certificate = certificate_in(identity.certificate);
  pem_password_cb* const no_password = [](char*, int, int, void*) { return -1; };
  const PrivateKey key(
      PEM_read_bio_PrivateKey(open(identity.key).get(), nullptr, no_password, nullptr));
  const bool fits_together = certificate_in(identity.ca) && certificate && key &&
                             X509_check_private_key(certificate.get(), key.get()) == 1;
  ERR_clear_error();
  return fits_together;
}

}  // namespace

RunCredentials make_credentials() {
  const PrivateKey ca_key = make_key();
  const Certificate ca = certify("orrery run", ca_key.get(), nullptr, ca_key.get());
  return {make_identity("orrery first host", ca.get(), ca_key.get()),
          make_identity("orrery guest", ca.get(), ca_key.get())};
}

std::string ticket_text(const Ticket& ticket) {
  Node document = Node::map({{"schema_version", ticket_version},
                             {"address", ticket.address},
                             {"port", ticket.port},
                             {"ca", ticket.identity.ca},
                             {"certificate", ticket.identity.certificate},
                             {"key", ticket.identity.key}});
  return to_json(ticket.host.empty() ? document : document.set("host", ticket.host));
}

Ticket read_ticket(const Node& document) {
  const auto text = [&](std::string_view key) {
    return document.find(key) != nullptr ? document.at(key).text() : "";
  };
  const std::int64_t port = as_integer(text("port")).value_or(0);
  Ticket ticket{text("address"),
                static_cast<std::uint16_t>(port),
                {text("ca"), text("certificate"), text("key")},
                text("host")};
  if (as_integer(text("schema_version")) != ticket_version || ticket.address.empty() || port == 0 ||
      port != ticket.port || !is_usable(ticket.identity)) {
    throw InputError({document.where().file}, "is not a whole control file of this Orrery",
                     "Name the file that 'orrery run --control FILE' wrote, or an exact copy.");
  }
  return ticket;
}

}  // namespace orrery
