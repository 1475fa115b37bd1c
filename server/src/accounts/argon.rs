//! Argon2id hashes as PHC strings, in memory that goes back to the system afterwards.
//!
//! The crate's own `hash_password` allocates its 19 MiB from the heap, where glibc keeps it: sixty
//! registrations left a server 700 MB larger.

use argon2::{
    Algorithm, Argon2, Block, Params, Version,
    password_hash::phc::{Output, ParamsString, PasswordHash, Salt},
};

use crate::base::random_bytes;

/// glibc always maps and unmaps an allocation of over 32 MiB. What is never touched costs nothing.
const RESERVED_BLOCKS: usize = (33 << 20) / Block::SIZE;

/// Hashes with a new salt, at the crate's default cost.
pub(super) fn hash(password: &str) -> String {
    let hash = Salt::new(&random_bytes::<16>()).ok().and_then(|salt| {
        Some(PasswordHash {
            algorithm: Algorithm::Argon2id.ident(),
            version: Some(Version::V0x13.into()),
            params: ParamsString::try_from(Params::DEFAULT).ok()?,
            hash: Some(derive(password, &salt, Params::DEFAULT)?),
            salt: Some(salt),
        })
    });
    hash.expect("the defaults take any password of a sane length").to_string()
}

/// Checks a password at the cost that `hash` was made with.
pub(super) fn verify(password: &str, hash: &str) -> bool {
    let Ok(hash) = PasswordHash::new(hash) else { return false };
    let (Some(salt), Some(expected), Ok(params)) =
        (&hash.salt, &hash.hash, Params::try_from(&hash))
    else {
        return false;
    };
    // Outputs compare in constant time.
    derive(password, salt, params).as_ref() == Some(expected)
}

fn derive(password: &str, salt: &[u8], params: Params) -> Option<Output> {
    let mut memory = Vec::with_capacity(params.block_count().max(RESERVED_BLOCKS));
    memory.resize(params.block_count(), Block::new());
    let mut output = [0; Params::DEFAULT_OUTPUT_LEN];
    Argon2::new(Algorithm::Argon2id, Version::V0x13, params)
        .hash_password_into_with_memory(password.as_bytes(), salt, &mut output, memory)
        .ok()?;
    Output::new(&output).ok()
}

#[cfg(test)]
mod tests {
    use argon2::password_hash::{PasswordHasher, PasswordVerifier};

    use super::*;

    #[test]
    fn agrees_with_the_crates_own_hashes() {
        let theirs = Argon2::default().hash_password(b"pw").unwrap().to_string();
        assert!(verify("pw", &theirs) && !verify("pW", &theirs) && !verify("pw", "$argon2id$"));
        let ours = hash("pw");
        assert!(ours.starts_with("$argon2id$v=19$m=19456,t=2,p=1$") && ours != hash("pw"));
        Argon2::default().verify_password(b"pw", &PasswordHash::new(&ours).unwrap()).unwrap();
    }
}
