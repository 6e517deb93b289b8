//! Times the crate `vb_accumulator` on one thread. It answers each line of input with one line.
//!
//! The first line holds the values, in hex, and is answered with the sum of their scalars, which
//! lets the caller check the hashing. Each later line is `witnesses`, `verify`, `publish` (the
//! values' removal) or `refresh` (another member's witness, across that removal). It is answered
//! with the seconds that this took for all the values, hashing included. A wrong result panics.

use ark_bls12_381::{Bls12_381, Fr, G1Affine};
use ark_ff::PrimeField;
use ark_std::rand::{rngs::StdRng, SeedableRng};
use sha2::{Digest, Sha256};
use std::{cell::OnceCell, hint::black_box, io::stdin, time::Instant};
use vb_accumulator::{
    batch_utils::Omega,
    positive::{Accumulator, PositiveAccumulator},
    setup::{Keypair, SetupParams},
    witness::MembershipWitness,
};

const TAG: &[u8] = b"accumulators/scalar/v1";
const HOLDER: &[u8] = b"holder";
const SCALAR_BYTES: u8 = 48;

type Acc = PositiveAccumulator<G1Affine>;
type Witness = MembershipWitness<G1Affine>;

/// RFC 9380's expand_message_xmd of the encoded value, reduced modulo the group's order.
fn to_scalar(value: &[u8]) -> Fr {
    let block = |hash: Sha256, index: u8| -> [u8; 32] {
        let tagged = hash.chain_update([index]).chain_update(TAG);
        tagged.chain_update([TAG.len() as u8]).finalize().into()
    };
    // A block of zeros, then the zero that marks an element as bytes.
    let message = Sha256::new_with_prefix([0; 65]).chain_update(value);
    let b0 = block(message.chain_update([0, SCALAR_BYTES]), 0);
    let b1 = block(Sha256::new_with_prefix(b0), 1);
    let mixed: [u8; 32] = std::array::from_fn(|i| b0[i] ^ b1[i]);
    let b2 = block(Sha256::new_with_prefix(mixed), 2);
    Fr::from_be_bytes_mod_order(&[b1, b2].concat()[..SCALAR_BYTES as usize])
}

fn timed<T>(run: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = black_box(run());
    (start.elapsed().as_secs_f64(), result)
}

fn main() {
    let mut lines = stdin().lines().map(|line| line.expect("input is text"));
    let Some(first) = lines.next() else { return };
    let values: Vec<Vec<u8>> =
        first.split(' ').map(|value| hex::decode(value).expect("values are hex")).collect();

    let mut rng = StdRng::seed_from_u64(1);
    let params = SetupParams::<Bls12_381>::generate_using_rng(&mut rng);
    let keys = Keypair::generate_using_rng(&mut rng, &params);
    let empty = Acc::initialize(&params);

    let scalars = || -> Vec<Fr> { values.iter().map(|value| to_scalar(value)).collect() };

    // The crate's stateless calls are its fastest: they keep no list of members.
    let all_witnesses = || -> (Acc, Vec<Witness>) {
        let members = scalars();
        let acc = Acc::from_accumulated(empty.compute_new_post_add_batch(&members, &keys.secret_key));
        let witnesses = acc.compute_membership_witnesses_for_batch(&members, &keys.secret_key);
        (acc, witnesses)
    };
    let (acc, witnesses) = all_witnesses();
    let holds = |value: &[u8], witness: &Witness| {
        acc.verify_membership(&to_scalar(value), witness, &keys.public_key, &params)
    };

    assert!(!holds(b"no member", &witnesses[0]), "a wrong witness verifies");
    for i in (0..values.len()).step_by(values.len() / 32 + 1) {
        assert!(holds(&values[i], &witnesses[i]), "a witness does not verify");
    }
    println!("{}", scalars().iter().sum::<Fr>().into_bigint());

    // The holder joins the values, so its witness is their digest.
    let joined = Acc::from_accumulated(acc.compute_new_post_add_batch(&[to_scalar(HOLDER)], &keys.secret_key));
    let held = MembershipWitness(*acc.value());
    let publish = || -> (Acc, Omega<G1Affine>) {
        let removed = scalars();
        let after = Acc::from_accumulated(joined.compute_new_post_remove_batch(&removed, &keys.secret_key));
        (after, Omega::new(&[], &removed, joined.value(), &keys.secret_key))
    };
    let refresh = |omega: &Omega<G1Affine>| -> Witness {
        held.update_using_public_info_after_batch_updates(&[], &scalars(), omega, &to_scalar(HOLDER))
            .expect("the holder was not removed")
    };
    let is_fresh = |after: &Acc, witness: &Witness| {
        *witness != held && after.verify_membership(&to_scalar(HOLDER), witness, &keys.public_key, &params)
    };
    // Publishing takes quadratic time, which the other operations' larger jobs need not wait for.
    let published = OnceCell::new();

    for operation in lines {
        let (seconds, right) = match operation.as_str() {
            "witnesses" => {
                let (seconds, (_, again)) = timed(all_witnesses);
                (seconds, again == witnesses)
            }
            "verify" => timed(|| values.iter().zip(&witnesses).all(|(x, w)| holds(x, w))),
            "publish" => {
                let (seconds, (after, omega)) = timed(publish);
                (seconds, is_fresh(&after, &refresh(&omega)))
            }
            "refresh" => {
                let (after, omega) = published.get_or_init(publish);
                let (seconds, witness) = timed(|| refresh(omega));
                (seconds, is_fresh(after, &witness))
            }
            _ => panic!("there is no operation `{operation}`"),
        };
        assert!(right, "the result of `{operation}` is wrong");
        println!("{seconds:.9}");
    }
}
