// Gives the compiler a few seconds of varied work.

use std::collections::{BTreeMap, BinaryHeap, HashMap, VecDeque};
use std::fmt::Debug;
use std::hash::Hash;

fn tally<Key: Clone + Debug + Hash + Ord + Send + 'static>(keys: Vec<Key>) {
    let mut counts = HashMap::new();
    let mut places: BTreeMap<Key, VecDeque<usize>> = BTreeMap::new();
    for (place, key) in keys.iter().enumerate() {
        *counts.entry(key.clone()).or_insert(0) += 1;
        places.entry(key.clone()).or_default().push_back(place);
    }
    let ranked: BinaryHeap<_> = counts.into_iter().map(|(key, count)| (count, key)).collect();
    std::thread::spawn(move || println!("{:?} {:?}", ranked, places)).join().unwrap();
}

fn main() {
    let words: Vec<String> = std::env::args().collect();
    tally(words.iter().map(|word| word.len()).collect());
    tally(words.iter().map(|word| (word.chars().next(), word.len() as u8)).collect());
    tally(words.iter().map(|word| word.bytes().collect::<Vec<_>>()).collect());
    tally(words);
}
