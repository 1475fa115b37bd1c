//! Signatures, and the comparison of secrets.

use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

/// The HMAC-SHA-256 of `parts`, joined. One key signs many things, so each use must begin with a
/// text of its own.
pub(crate) fn sign(key: &[u8], parts: &[&[u8]]) -> [u8; 32] {
    let mut mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    parts.iter().for_each(|part| mac.update(part));
    mac.finalize().into_bytes().into()
}

/// The same for texts from outside. Their lengths are signed too, so no two lists sign alike.
pub(crate) fn sign_fields(key: &[u8], fields: &[&str]) -> [u8; 32] {
    let with_length =
        |field: &&str| [&(field.len() as u64).to_le_bytes(), field.as_bytes()].concat();
    sign(key, &[&fields.iter().flat_map(with_length).collect::<Vec<_>>()])
}

/// Compares two secrets in a time that tells nothing of where they differ.
pub(crate) fn same_secret(one: &str, other: &str) -> bool {
    Sha256::digest(one).as_slice().ct_eq(Sha256::digest(other).as_slice()).into()
}
