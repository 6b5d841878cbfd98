// An outline of the standard library: only what carries a project's types from one call to the next.
// It is read like any Rust file and never compiled. `_` is a type that does not matter, `fn(A) -> B` is any closure,
// and the names at the top level are the prelude.
pub use {borrow::ToOwned, boxed::Box, clone::Clone, default::Default, marker::{Copy, Send, Sized, Sync, Unpin}};
pub use cmp::{Eq, Ord, PartialEq, PartialOrd};
pub use convert::{AsMut, AsRef, From, Into, TryFrom, TryInto};
pub use iter::{DoubleEndedIterator, ExactSizeIterator, Extend, FromIterator, IntoIterator, Iterator};
pub use {mem::{drop, size_of}, ops::Drop, string::{String, ToString}, vec::Vec};
pub use {option::Option::{self, None, Some}, result::Result::{self, Err, Ok}};

pub mod option {
    pub enum Option<T> { None, Some(T) }
    impl<T> IntoIterator for Option<T> { type Item = T; }
    impl<T> IntoIterator for &Option<T> { type Item = &T; }
    impl<T> IntoIterator for &mut Option<T> { type Item = &mut T; }
    impl<A, V: FromIterator<A>> FromIterator<Option<A>> for Option<V> {}
    impl<T> Option<T> {
        fn unwrap(self) -> T; fn unwrap_or_default(self) -> T; fn unwrap_unchecked(self) -> T;
        fn expect(self, why: &str) -> T; fn unwrap_or(self, other: T) -> T;
        fn unwrap_or_else(self, other: fn() -> T) -> T; fn as_ref(&self) -> Option<&T>;
        fn as_mut(&mut self) -> Option<&mut T>; fn as_deref(&self) -> Option<&T::Target>;
        fn as_deref_mut(&mut self) -> Option<&mut T::Target>; fn map<U>(self, f: fn(T) -> U) -> Option<U>;
        fn and_then<U>(self, f: fn(T) -> Option<U>) -> Option<U>; fn map_or<U>(self, other: U, f: fn(T) -> U) -> U;
        fn map_or_else<U>(self, other: fn() -> U, f: fn(T) -> U) -> U; fn ok_or<E>(self, error: E) -> Result<T, E>;
        fn ok_or_else<E>(self, error: fn() -> E) -> Result<T, E>; fn or(self, other: Self) -> Self;
        fn xor(self, other: Self) -> Self; fn or_else(self, other: fn() -> Self) -> Self;
        fn filter(self, f: fn(&T) -> _) -> Self; fn inspect(self, f: fn(&T) -> _) -> Self;
        fn is_some_and(self, f: fn(T) -> bool) -> bool; fn is_none_or(self, f: fn(T) -> bool) -> bool;
        fn is_some(&self) -> bool; fn is_none(&self) -> bool; fn take(&mut self) -> Self;
        fn replace(&mut self, value: T) -> Self; fn insert(&mut self, value: T) -> &mut T;
        fn get_or_insert(&mut self, value: T) -> &mut T; fn get_or_insert_with(&mut self, f: fn() -> T) -> &mut T;
        fn zip<U>(self, other: Option<U>) -> Option<(T, U)>; fn iter(&self) -> impl Iterator<Item = &T>;
        fn iter_mut(&mut self) -> impl Iterator<Item = &mut T>;
    }
    impl<T> Option<&T> { fn cloned(self) -> Option<T>; fn copied(self) -> Option<T>; }
    impl<T> Option<Option<T>> { fn flatten(self) -> Option<T>; }
    impl<T, E> Option<Result<T, E>> { fn transpose(self) -> Result<Option<T>, E>; }
}

pub mod result {
    pub enum Result<T, E> { Ok(T), Err(E) }
    impl<T, E> IntoIterator for Result<T, E> { type Item = T; }
    impl<A, E, V: FromIterator<A>> FromIterator<Result<A, E>> for Result<V, E> {}
    impl<T, E> Result<T, E> {
        fn unwrap(self) -> T; fn unwrap_or_default(self) -> T; fn expect(self, why: &str) -> T;
        fn unwrap_err(self) -> E; fn expect_err(self, why: &str) -> E; fn unwrap_or(self, other: T) -> T;
        fn unwrap_or_else(self, other: fn(E) -> T) -> T; fn ok(self) -> Option<T>; fn err(self) -> Option<E>;
        fn as_ref(&self) -> Result<&T, &E>; fn as_mut(&mut self) -> Result<&mut T, &mut E>;
        fn map<U>(self, f: fn(T) -> U) -> Result<U, E>; fn map_err<F>(self, f: fn(E) -> F) -> Result<T, F>;
        fn map_or<U>(self, other: U, f: fn(T) -> U) -> U;
        fn map_or_else<U>(self, other: fn(E) -> U, f: fn(T) -> U) -> U;
        fn and_then<U>(self, f: fn(T) -> Result<U, E>) -> Result<U, E>;
        fn or_else<F>(self, f: fn(E) -> Result<T, F>) -> Result<T, F>; fn is_ok_and(self, f: fn(T) -> bool) -> bool;
        fn is_ok(&self) -> bool; fn is_err(&self) -> bool;
    }
    impl<T, E> Result<Option<T>, E> { fn transpose(self) -> Option<Result<T, E>>; }
}

pub mod iter {
    pub trait Iterator {
        type Item; fn next(&mut self) -> Option<Self::Item>; fn next_back(&mut self) -> Option<Self::Item>;
        fn nth(&mut self, n: usize) -> Option<Self::Item>; fn last(self) -> Option<Self::Item>;
        fn min(self) -> Option<Self::Item>; fn max(self) -> Option<Self::Item>; fn count(self) -> usize;
        fn size_hint(&self) -> (usize, Option<usize>); fn by_ref(&mut self) -> &mut Self;
        fn rev(self) -> impl Iterator<Item = Self::Item>; fn fuse(self) -> impl Iterator<Item = Self::Item>;
        fn cycle(self) -> impl Iterator<Item = Self::Item>; fn skip(self, other: _) -> impl Iterator<Item = Self::Item>;
        fn take(self, other: _) -> impl Iterator<Item = Self::Item>;
        fn step_by(self, other: _) -> impl Iterator<Item = Self::Item>;
        fn chain(self, other: _) -> impl Iterator<Item = Self::Item>;
        fn filter(self, f: fn(&Self::Item) -> _) -> impl Iterator<Item = Self::Item>;
        fn skip_while(self, f: fn(&Self::Item) -> _) -> impl Iterator<Item = Self::Item>;
        fn take_while(self, f: fn(&Self::Item) -> _) -> impl Iterator<Item = Self::Item>;
        fn inspect(self, f: fn(&Self::Item) -> _) -> impl Iterator<Item = Self::Item>;
        fn map<B>(self, f: fn(Self::Item) -> B) -> impl Iterator<Item = B>;
        fn filter_map<B>(self, f: fn(Self::Item) -> Option<B>) -> impl Iterator<Item = B>;
        fn map_while<B>(self, f: fn(Self::Item) -> Option<B>) -> impl Iterator<Item = B>;
        fn flat_map<B>(self, f: fn(Self::Item) -> B) -> impl Iterator<Item = B::Item>;
        fn flatten(self) -> impl Iterator<Item = Self::Item::Item>;
        fn scan<S, B>(self, state: S, f: fn(&mut S, Self::Item) -> Option<B>) -> impl Iterator<Item = B>;
        fn cloned(self) -> impl Iterator<Item = Self::Item::Target>;
        fn copied(self) -> impl Iterator<Item = Self::Item::Target>; fn enumerate(self) -> Enumerate<Self>;
        fn peekable(self) -> Peekable<Self>; fn zip<U>(self, other: U) -> impl Iterator<Item = (Self::Item, U::Item)>;
        fn collect<B: FromIterator<Self::Item>>(self) -> B;
        fn partition<B: FromIterator<Self::Item>>(self, f: fn(&Self::Item) -> bool) -> (B, B); fn sum<S>(self) -> S;
        fn product<S>(self) -> S; fn any(&mut self, f: fn(Self::Item) -> bool) -> bool;
        fn all(&mut self, f: fn(Self::Item) -> bool) -> bool; fn for_each(self, f: fn(Self::Item));
        fn try_for_each<R>(&mut self, f: fn(Self::Item) -> R) -> R;
        fn find(&mut self, f: fn(&Self::Item) -> bool) -> Option<Self::Item>;
        fn rfind(&mut self, f: fn(&Self::Item) -> bool) -> Option<Self::Item>;
        fn find_map<B>(&mut self, f: fn(Self::Item) -> Option<B>) -> Option<B>;
        fn position(&mut self, f: fn(Self::Item) -> bool) -> Option<usize>;
        fn rposition(&mut self, f: fn(Self::Item) -> bool) -> Option<usize>;
        fn fold<B>(self, first: B, f: fn(B, Self::Item) -> B) -> B;
        fn try_fold<B, R>(&mut self, first: B, f: fn(B, Self::Item) -> R) -> R;
        fn reduce(self, f: fn(Self::Item, Self::Item) -> _) -> Option<Self::Item>;
        fn min_by_key(self, f: fn(&Self::Item) -> _) -> Option<Self::Item>;
        fn max_by_key(self, f: fn(&Self::Item) -> _) -> Option<Self::Item>;
        fn min_by(self, f: fn(&Self::Item, &Self::Item) -> _) -> Option<Self::Item>;
        fn max_by(self, f: fn(&Self::Item, &Self::Item) -> _) -> Option<Self::Item>;
    }
    pub trait IntoIterator { type Item; fn into_iter(self) -> impl Iterator<Item = Self::Item>; }
    impl<I: Iterator> IntoIterator for I {}
    pub trait DoubleEndedIterator: Iterator {}
    pub trait FusedIterator: Iterator {}
    pub trait ExactSizeIterator: Iterator { fn len(&self) -> usize; }
    pub trait FromIterator<A> { fn from_iter<I: IntoIterator<Item = A>>(items: I) -> Self; }
    pub trait Extend<A> { fn extend<I: IntoIterator<Item = A>>(&mut self, items: I); }
    pub struct Enumerate<I>;
    impl<I> Iterator for Enumerate<I> { type Item = (usize, I::Item); }
    pub struct Rev<I>;
    impl<I> Iterator for Rev<I> { type Item = I::Item; }
    pub struct Peekable<I>;
    impl<I> Iterator for Peekable<I> { type Item = I::Item; }
    impl<I> Peekable<I> {
        fn peek(&mut self) -> Option<&I::Item>; fn next_if(&mut self, f: fn(&I::Item) -> bool) -> Option<I::Item>;
    }
    pub fn once<T>(value: T) -> impl Iterator<Item = T>;
    pub fn repeat<T>(value: T) -> impl Iterator<Item = T>;
    pub fn from_fn<T>(f: fn() -> Option<T>) -> impl Iterator<Item = T>;
}

pub mod slice {
    pub struct Iter<T>;
    impl<T> Iterator for Iter<T> { type Item = &T; }
    pub struct IterMut<T>;
    impl<T> Iterator for IterMut<T> { type Item = &mut T; }
    impl<T> IntoIterator for &[T] { type Item = &T; }
    impl<T> IntoIterator for &mut [T] { type Item = &mut T; }
    impl<T> IntoIterator for [T; 0] { type Item = T; }
    impl<T> IntoIterator for &[T; 0] { type Item = &T; }
    impl<T> IntoIterator for &mut [T; 0] { type Item = &mut T; }
    impl<T> [T; 0] { fn map<U>(self, f: fn(T) -> U) -> [U; 0]; fn as_slice(&self) -> &[T]; }
    impl<T> [T] {
        fn iter(&self) -> Iter<T>; fn iter_mut(&mut self) -> IterMut<T>; fn len(&self) -> usize;
        fn is_empty(&self) -> bool; fn first(&self) -> Option<&T>; fn last(&self) -> Option<&T>;
        fn first_mut(&mut self) -> Option<&mut T>; fn last_mut(&mut self) -> Option<&mut T>;
        fn get<I>(&self, index: I) -> Option<&<(Self, I)>::Indexed>;
        fn get_unchecked<I>(&self, index: I) -> &<(Self, I)>::Indexed;
        fn get_unchecked_mut<I>(&mut self, index: I) -> &mut <(Self, I)>::Indexed;
        fn get_mut<I>(&mut self, index: I) -> Option<&mut <(Self, I)>::Indexed>;
        fn split_first(&self) -> Option<(&T, &[T])>; fn split_last(&self) -> Option<(&T, &[T])>;
        fn split_at(&self, at: usize) -> (&[T], &[T]); fn split_at_mut(&mut self, at: usize) -> (&mut [T], &mut [T]);
        fn windows(&self, size: usize) -> impl Iterator<Item = &[T]>;
        fn chunks(&self, size: usize) -> impl Iterator<Item = &[T]>;
        fn chunks_exact(&self, size: usize) -> impl Iterator<Item = &[T]>; fn to_vec(&self) -> Vec<T>;
        fn to_owned(&self) -> Vec<T>; fn sort_by(&mut self, f: fn(&T, &T) -> _);
        fn sort_unstable_by(&mut self, f: fn(&T, &T) -> _); fn sort_by_key(&mut self, f: fn(&T) -> _);
        fn sort_unstable_by_key(&mut self, f: fn(&T) -> _); fn sort_by_cached_key(&mut self, f: fn(&T) -> _);
        fn binary_search_by(&self, f: fn(&T) -> _) -> Result<usize, usize>;
        fn binary_search_by_key(&self, key: _, f: fn(&T) -> _) -> Result<usize, usize>;
        fn partition_point(&self, f: fn(&T) -> bool) -> usize; fn join(&self, between: _) -> String;
        fn as_ptr(&self) -> *mut T; fn as_mut_ptr(&self) -> *mut T;
    }
}

pub mod vec {
    pub struct Vec<T>;
    impl<T> IntoIterator for Vec<T> { type Item = T; }
    impl<T> IntoIterator for &Vec<T> { type Item = &T; }
    impl<T> IntoIterator for &mut Vec<T> { type Item = &mut T; }
    impl<T> iter::FromIterator<T> for Vec<T> {}
    impl<T> Vec<T> {
        fn new() -> Self; fn with_capacity(size: usize) -> Self; fn len(&self) -> usize;
        fn drain(&mut self, range: _) -> impl Iterator<Item = T>; fn retain(&mut self, keep: fn(&T) -> bool);
        fn push(&mut self, value: T); fn insert(&mut self, at: usize, value: T); fn pop(&mut self) -> Option<T>;
        fn remove(&mut self, at: usize) -> T; fn swap_remove(&mut self, at: usize) -> T;
        fn append(&mut self, other: &mut Self); fn split_off(&mut self, at: usize) -> Self; fn as_slice(&self) -> &[T];
        fn as_mut_slice(&mut self) -> &mut [T]; fn into_boxed_slice(self) -> Box<[T]>;
        fn retain_mut(&mut self, keep: fn(&mut T) -> bool); fn dedup_by(&mut self, same: fn(&mut T, &mut T) -> bool);
        fn dedup_by_key(&mut self, key: fn(&mut T) -> _); fn resize(&mut self, size: usize, value: T);
    }
    impl<T> ops::Deref for Vec<T> { type Target = [T]; }
    pub struct IntoIter<T>;
    impl<T> Iterator for IntoIter<T> { type Item = T; }
    pub struct Drain<T>;
    impl<T> Iterator for Drain<T> { type Item = T; }
}

pub mod collections {
    pub mod hash_map { pub use super::{Entry, HashMap}; }
    pub mod btree_map { pub use super::{BTreeMap, Entry}; }
    pub struct HashMap<K, V>;
    impl<K, V> IntoIterator for HashMap<K, V> { type Item = (K, V); }
    impl<K, V> IntoIterator for &HashMap<K, V> { type Item = (&K, &V); }
    impl<K, V> IntoIterator for &mut HashMap<K, V> { type Item = (&K, &mut V); }
    impl<K, V> iter::FromIterator<(K, V)> for HashMap<K, V> {}
    impl<K, V> ops::Index<_> for HashMap<K, V> { type Output = V; }
    impl<K, V> HashMap<K, V> {
        fn new() -> Self; fn with_capacity(size: usize) -> Self; fn insert(&mut self, key: K, value: V) -> Option<V>;
        fn get(&self, key: _) -> Option<&V>; fn get_mut(&mut self, key: _) -> Option<&mut V>;
        fn remove(&mut self, key: _) -> Option<V>; fn entry(&mut self, key: K) -> Entry<K, V>;
        fn iter(&self) -> impl Iterator<Item = (&K, &V)>; fn iter_mut(&mut self) -> impl Iterator<Item = (&K, &mut V)>;
        fn keys(&self) -> impl Iterator<Item = &K>; fn values(&self) -> impl Iterator<Item = &V>;
        fn values_mut(&mut self) -> impl Iterator<Item = &mut V>; fn into_keys(self) -> impl Iterator<Item = K>;
        fn into_values(self) -> impl Iterator<Item = V>; fn drain(&mut self) -> impl Iterator<Item = (K, V)>;
        fn retain(&mut self, keep: fn(&K, &mut V) -> bool); fn len(&self) -> usize;
    }
    pub struct BTreeMap<K, V>;
    impl<K, V> IntoIterator for BTreeMap<K, V> { type Item = (K, V); }
    impl<K, V> IntoIterator for &BTreeMap<K, V> { type Item = (&K, &V); }
    impl<K, V> IntoIterator for &mut BTreeMap<K, V> { type Item = (&K, &mut V); }
    impl<K, V> iter::FromIterator<(K, V)> for BTreeMap<K, V> {}
    impl<K, V> ops::Index<_> for BTreeMap<K, V> { type Output = V; }
    impl<K, V> BTreeMap<K, V> {
        fn new() -> Self; fn with_capacity(size: usize) -> Self; fn insert(&mut self, key: K, value: V) -> Option<V>;
        fn get(&self, key: _) -> Option<&V>; fn get_mut(&mut self, key: _) -> Option<&mut V>;
        fn remove(&mut self, key: _) -> Option<V>; fn entry(&mut self, key: K) -> Entry<K, V>;
        fn iter(&self) -> impl Iterator<Item = (&K, &V)>; fn iter_mut(&mut self) -> impl Iterator<Item = (&K, &mut V)>;
        fn keys(&self) -> impl Iterator<Item = &K>; fn values(&self) -> impl Iterator<Item = &V>;
        fn values_mut(&mut self) -> impl Iterator<Item = &mut V>; fn into_keys(self) -> impl Iterator<Item = K>;
        fn into_values(self) -> impl Iterator<Item = V>; fn drain(&mut self) -> impl Iterator<Item = (K, V)>;
        fn retain(&mut self, keep: fn(&K, &mut V) -> bool); fn len(&self) -> usize;
    }
    pub enum Entry<K, V> { Occupied(_), Vacant(_) }
    impl<K, V> Entry<K, V> {
        fn or_default(self) -> &mut V; fn or_insert(self, value: V) -> &mut V;
        fn or_insert_with(self, f: fn() -> V) -> &mut V; fn and_modify(self, f: fn(&mut V)) -> Self;
    }
    pub struct HashSet<T>;
    impl<T> IntoIterator for HashSet<T> { type Item = T; }
    impl<T> IntoIterator for &HashSet<T> { type Item = &T; }
    impl<T> IntoIterator for &mut HashSet<T> { type Item = &mut T; }
    impl<T> iter::FromIterator<T> for HashSet<T> {}
    impl<T> HashSet<T> {
        fn new() -> Self; fn with_capacity(size: usize) -> Self; fn len(&self) -> usize;
        fn drain(&mut self, range: _) -> impl Iterator<Item = T>; fn retain(&mut self, keep: fn(&T) -> bool);
        fn iter(&self) -> impl Iterator<Item = &T>; fn insert(&mut self, value: T) -> bool;
        fn get(&self, value: _) -> Option<&T>; fn union(&self, other: &Self) -> impl Iterator<Item = &T>;
        fn intersection(&self, other: &Self) -> impl Iterator<Item = &T>;
        fn difference(&self, other: &Self) -> impl Iterator<Item = &T>;
    }
    pub struct BTreeSet<T>;
    impl<T> IntoIterator for BTreeSet<T> { type Item = T; }
    impl<T> IntoIterator for &BTreeSet<T> { type Item = &T; }
    impl<T> IntoIterator for &mut BTreeSet<T> { type Item = &mut T; }
    impl<T> iter::FromIterator<T> for BTreeSet<T> {}
    impl<T> BTreeSet<T> {
        fn new() -> Self; fn with_capacity(size: usize) -> Self; fn len(&self) -> usize;
        fn drain(&mut self, range: _) -> impl Iterator<Item = T>; fn retain(&mut self, keep: fn(&T) -> bool);
        fn iter(&self) -> impl Iterator<Item = &T>; fn insert(&mut self, value: T) -> bool;
        fn get(&self, value: _) -> Option<&T>; fn union(&self, other: &Self) -> impl Iterator<Item = &T>;
        fn intersection(&self, other: &Self) -> impl Iterator<Item = &T>;
        fn difference(&self, other: &Self) -> impl Iterator<Item = &T>;
    }
    pub struct BinaryHeap<T>;
    impl<T> IntoIterator for BinaryHeap<T> { type Item = T; }
    impl<T> IntoIterator for &BinaryHeap<T> { type Item = &T; }
    impl<T> IntoIterator for &mut BinaryHeap<T> { type Item = &mut T; }
    impl<T> iter::FromIterator<T> for BinaryHeap<T> {}
    impl<T> BinaryHeap<T> {
        fn new() -> Self; fn with_capacity(size: usize) -> Self; fn len(&self) -> usize;
        fn drain(&mut self, range: _) -> impl Iterator<Item = T>; fn retain(&mut self, keep: fn(&T) -> bool);
        fn iter(&self) -> impl Iterator<Item = &T>; fn push(&mut self, value: T); fn pop(&mut self) -> Option<T>;
        fn peek(&self) -> Option<&T>;
    }
    pub struct VecDeque<T>;
    impl<T> IntoIterator for VecDeque<T> { type Item = T; }
    impl<T> IntoIterator for &VecDeque<T> { type Item = &T; }
    impl<T> IntoIterator for &mut VecDeque<T> { type Item = &mut T; }
    impl<T> iter::FromIterator<T> for VecDeque<T> {}
    impl<T> VecDeque<T> {
        fn new() -> Self; fn with_capacity(size: usize) -> Self; fn len(&self) -> usize;
        fn drain(&mut self, range: _) -> impl Iterator<Item = T>; fn retain(&mut self, keep: fn(&T) -> bool);
        fn iter(&self) -> impl Iterator<Item = &T>; fn push_back(&mut self, value: T);
        fn push_front(&mut self, value: T); fn pop_back(&mut self) -> Option<T>; fn pop_front(&mut self) -> Option<T>;
        fn front(&self) -> Option<&T>; fn back(&self) -> Option<&T>; fn front_mut(&mut self) -> Option<&mut T>;
        fn back_mut(&mut self) -> Option<&mut T>; fn get(&self, at: usize) -> Option<&T>;
    }
    impl<T> ops::Index<usize> for VecDeque<T> { type Output = T; }
}

pub mod string {
    pub struct String;
    impl ops::Deref for String { type Target = str; }
    impl String {
        fn new() -> Self; fn with_capacity(size: usize) -> Self; fn as_str(&self) -> &str;
        fn into_bytes(self) -> Vec<u8>; fn pop(&mut self) -> Option<char>;
        fn from_utf8(bytes: _) -> Result<String, FromUtf8Error>; fn from_utf8_lossy(bytes: _) -> borrow::Cow<str>;
    }
    pub struct FromUtf8Error;
    pub trait ToString { fn to_string(&self) -> String; }
    impl<T> ToString for T {}
}

pub mod str {
    pub struct Chars;
    impl Iterator for Chars { type Item = char; }
    pub struct CharIndices;
    impl Iterator for CharIndices { type Item = (usize, char); }
    impl Chars { fn as_str(&self) -> &str; }
    pub trait FromStr { type Err; fn from_str(text: &str) -> Result<Self, Self::Err>; }
    pub fn from_utf8(bytes: &[u8]) -> Result<&str, Utf8Error>;
    pub struct Utf8Error;
    impl str {
        fn len(&self) -> usize; fn is_empty(&self) -> bool; fn chars(&self) -> Chars;
        fn char_indices(&self) -> CharIndices; fn bytes(&self) -> impl Iterator<Item = u8>; fn as_bytes(&self) -> &[u8];
        fn parse<F>(&self) -> Result<F, F::Err>; fn trim(&self) -> &str; fn trim_start(&self) -> &str;
        fn trim_end(&self) -> &str; fn trim_matches(&self) -> &str; fn trim_start_matches(&self) -> &str;
        fn trim_end_matches(&self) -> &str; fn to_owned(&self) -> String; fn to_lowercase(&self) -> String;
        fn to_uppercase(&self) -> String; fn to_ascii_lowercase(&self) -> String; fn replace(&self) -> String;
        fn repeat(&self) -> String; fn lines(&self) -> impl Iterator<Item = &str>;
        fn split(&self) -> impl Iterator<Item = &str>; fn splitn(&self) -> impl Iterator<Item = &str>;
        fn rsplit(&self) -> impl Iterator<Item = &str>; fn split_whitespace(&self) -> impl Iterator<Item = &str>;
        fn split_terminator(&self) -> impl Iterator<Item = &str>; fn get(&self) -> Option<&str>;
        fn strip_prefix(&self) -> Option<&str>; fn strip_suffix(&self) -> Option<&str>;
        fn split_once(&self) -> Option<(&str, &str)>; fn rsplit_once(&self) -> Option<(&str, &str)>;
        fn split_at(&self) -> (&str, &str); fn find(&self) -> Option<usize>; fn rfind(&self) -> Option<usize>;
        fn contains(&self) -> bool; fn starts_with(&self) -> bool; fn ends_with(&self) -> bool;
    }
    impl bool { fn then<T>(self, f: fn() -> T) -> Option<T>; fn then_some<T>(self, value: T) -> Option<T>; }
}

pub mod boxed {
    pub struct Box<T>;
    impl<T> ops::Deref for Box<T> { type Target = T; }
    impl<T> Box<T> {
        fn new(value: T) -> Self; fn as_ref(&self) -> &T; fn as_mut(&mut self) -> &mut T;
        fn pin(value: T) -> pin::Pin<Self>; fn leak(this: Self) -> &mut T; fn into_raw(this: Self) -> *mut T;
        fn from_raw(raw: *mut T) -> Self;
    }
}

pub mod rc {
    pub struct Rc<T>;
    impl<T> ops::Deref for Rc<T> { type Target = T; }
    impl<T> Rc<T> {
        fn new(value: T) -> Self; fn as_ref(&self) -> &T; fn clone(&self) -> Self;
        fn downgrade(this: &Self) -> Weak<T>; fn make_mut(this: &mut Self) -> &mut T;
        fn get_mut(this: &mut Self) -> Option<&mut T>; fn try_unwrap(this: Self) -> Result<T, Self>;
    }
    pub struct Weak<T>;
    impl<T> Weak<T> { fn upgrade(&self) -> Option<Rc<T>>; }
}

pub mod sync {
    pub struct Arc<T>;
    impl<T> ops::Deref for Arc<T> { type Target = T; }
    impl<T> Arc<T> {
        fn new(value: T) -> Self; fn as_ref(&self) -> &T; fn clone(&self) -> Self;
        fn downgrade(this: &Self) -> Weak<T>; fn make_mut(this: &mut Self) -> &mut T;
        fn get_mut(this: &mut Self) -> Option<&mut T>; fn try_unwrap(this: Self) -> Result<T, Self>;
    }
    pub struct Weak<T>;
    impl<T> Weak<T> { fn upgrade(&self) -> Option<Arc<T>>; }
    pub mod mpsc {
        pub struct Sender<T>;
        pub struct Receiver<T>;
        pub fn channel<T>() -> (Sender<T>, Receiver<T>);
        impl<T> Sender<T> { fn send(&self, value: T) -> Result<(), _>; }
        impl<T> Receiver<T> { fn recv(&self) -> Result<T, _>; fn try_recv(&self) -> Result<T, _>; }
        impl<T> IntoIterator for Receiver<T> { type Item = T; }
    }
    pub struct Mutex<T>;
    pub struct RwLock<T>;
    pub struct MutexGuard<T>;
    impl<T> ops::Deref for MutexGuard<T> { type Target = T; }
    pub struct LazyLock<T>;
    impl<T> ops::Deref for LazyLock<T> { type Target = T; }
    pub struct OnceLock<T>;
    impl<T> OnceLock<T> { fn get(&self) -> Option<&T>; fn get_or_init(&self, f: fn() -> T) -> &T; }
    impl<T> Mutex<T> {
        fn new(value: T) -> Self; fn lock(&self) -> Result<MutexGuard<T>, _>;
        fn try_lock(&self) -> Result<MutexGuard<T>, _>; fn into_inner(self) -> Result<T, _>;
    }
    impl<T> RwLock<T> {
        fn new(value: T) -> Self; fn read(&self) -> Result<MutexGuard<T>, _>;
        fn write(&self) -> Result<MutexGuard<T>, _>;
    }
}

pub mod cell {
    pub struct Cell<T>;
    pub struct RefCell<T>;
    pub struct Ref<T>;
    pub struct RefMut<T>;
    pub struct UnsafeCell<T>;
    pub struct OnceCell<T>;
    impl<T> OnceCell<T> { fn get(&self) -> Option<&T>; fn get_or_init(&self, f: fn() -> T) -> &T; }
    impl<T> ops::Deref for Ref<T> { type Target = T; }
    impl<T> ops::Deref for RefMut<T> { type Target = T; }
    impl<T> Cell<T> {
        fn new(value: T) -> Self; fn get(&self) -> T; fn take(&self) -> T; fn set(&self, value: T);
        fn replace(&self, value: T) -> T;
    }
    impl<T> RefCell<T> {
        fn new(value: T) -> Self; fn borrow(&self) -> Ref<T>; fn borrow_mut(&self) -> RefMut<T>;
        fn get_mut(&mut self) -> &mut T; fn take(&self) -> T; fn into_inner(&self) -> T;
        fn replace(&self, value: T) -> T;
    }
    impl<T> UnsafeCell<T> { fn new(value: T) -> Self; fn get(&self) -> *mut T; }
}

pub mod borrow {
    pub enum Cow<B> { Borrowed(&B), Owned(_) }
    impl<T> ops::Deref for Cow<T> { type Target = T; }
    impl<B> Cow<B> { fn as_ref(&self) -> &B; }
    pub trait ToOwned { fn to_owned(&self) -> Self; }
    impl<T> ToOwned for T {}
    pub trait Borrow<B> { fn borrow(&self) -> &B; }
    pub trait BorrowMut<B> { fn borrow_mut(&mut self) -> &mut B; }
}

pub mod pin {
    pub struct Pin<P>;
    impl<P> ops::Deref for Pin<P> { type Target = P::Target; }
    impl<P> Pin<P> {
        fn new(pointer: P) -> Self; fn new_unchecked(pointer: P) -> Self; fn as_mut(&mut self) -> Pin<&mut P::Target>;
        fn get_mut(self) -> P; fn get_unchecked_mut(self) -> P;
    }
}

pub mod ptr {
    pub struct NonNull<T>;
    impl<T> NonNull<T> { fn as_ptr(self) -> *mut T; fn as_ref(&self) -> &T; fn as_mut(&mut self) -> &mut T; }
    impl<T> *mut T {
        fn add(self, count: _) -> Self; fn sub(self, count: _) -> Self; fn offset(self, count: _) -> Self;
        fn read(self) -> T; fn cast<U>(self) -> *mut U;
    }
    pub fn read<T>(from: *const T) -> T;
}

pub mod mem {
    pub fn drop<T>(value: T);
    pub fn size_of<T>() -> usize;
    pub fn take<T>(place: &mut T) -> T;
    pub fn replace<T>(place: &mut T, value: T) -> T;
    pub struct ManuallyDrop<T>;
    impl<T> ops::Deref for ManuallyDrop<T> { type Target = T; }
    impl<T> ManuallyDrop<T> { fn new(value: T) -> Self; }
}

pub mod clone {
    pub trait Clone { fn clone(&self) -> Self; }
    impl<T> Clone for T {}
}

pub mod default {
    pub trait Default { fn default() -> Self; }
    impl<T> Default for T {}
}

pub mod marker {
    pub trait Copy: Clone {}
    pub trait Send {}
    pub trait Sized {}
    pub trait Sync {}
    pub trait Unpin {}
}

pub mod convert {
    pub trait From<T> { fn from(value: T) -> Self; }
    pub trait Into<T> { fn into(self) -> T; }
    pub trait TryFrom<T> { type Error; fn try_from(value: T) -> Result<Self, Self::Error>; }
    pub trait TryInto<T> { fn try_into(self) -> Result<T, _>; }
    impl<T, U> From<U> for T {}
    impl<T, U> Into<U> for T {}
    impl<T, U> TryFrom<U> for T {}
    impl<T, U> TryInto<U> for T {}
    pub trait AsRef<T> { fn as_ref(&self) -> &T; }
    pub trait AsMut<T> { fn as_mut(&mut self) -> &mut T; }
}

pub mod cmp {
    pub struct Reverse<T>(pub T);
    pub enum Ordering { Less, Equal, Greater }
    pub trait PartialEq<R = Self> { fn eq(&self, other: &R) -> bool; fn ne(&self, other: &R) -> bool; }
    pub trait Eq: PartialEq {}
    pub trait PartialOrd<R = Self>: PartialEq<R> {
        fn partial_cmp(&self, other: &R) -> Option<Ordering>; fn lt(&self, other: &R) -> bool;
        fn le(&self, other: &R) -> bool; fn gt(&self, other: &R) -> bool; fn ge(&self, other: &R) -> bool;
    }
    pub trait Ord: Eq + PartialOrd {
        fn cmp(&self, other: &Self) -> Ordering; fn min(self, other: Self) -> Self; fn max(self, other: Self) -> Self;
    }
    pub fn min<T>(one: T, other: T) -> T;
    pub fn max<T>(one: T, other: T) -> T;
}

pub mod hash {
    pub trait Hash { fn hash(&self, state: _); }
}

pub mod fmt {
    pub struct Error;
    pub struct Formatter;
    pub type Result = result::Result<(), Error>;
    pub trait Debug { fn fmt(&self, f: &mut Formatter) -> Result; }
    pub trait Display { fn fmt(&self, f: &mut Formatter) -> Result; }
    pub trait Write {
        fn write_str(&mut self, text: _) -> Result; fn write_char(&mut self, text: _) -> Result;
        fn write_fmt(&mut self, text: _) -> Result;
    }
}

pub mod io {
    pub struct Error;
    pub type Result<T> = result::Result<T, Error>;
    pub trait Read {
        fn read(&mut self, into: _) -> Result<usize>; fn read_to_end(&mut self, into: _) -> Result<usize>;
        fn read_to_string(&mut self, into: _) -> Result<usize>; fn read_exact(&mut self, into: _) -> Result<()>;
    }
    pub trait Write {
        fn write(&mut self, bytes: &[u8]) -> Result<usize>; fn write_all(&mut self) -> Result<()>;
        fn write_fmt(&mut self) -> Result<()>; fn flush(&mut self) -> Result<()>;
    }
}

pub mod future {
    pub trait Future { type Output; }
}

pub mod ops {
    pub trait Deref { type Target; fn deref(&self) -> &Self::Target; }
    pub trait DerefMut: Deref { fn deref_mut(&mut self) -> &mut Self::Target; }
    pub trait Drop { fn drop(&mut self); }
    pub trait Index<I> { type Output; fn index(&self, index: I) -> &Self::Output; }
    pub trait IndexMut<I>: Index<I> { fn index_mut(&mut self, index: I) -> &mut Self::Output; }
    pub trait Add<R = Self> { type Output; fn add(self, other: R) -> Self::Output; }
    pub trait Sub<R = Self> { type Output; fn sub(self, other: R) -> Self::Output; }
    pub trait Mul<R = Self> { type Output; fn mul(self, other: R) -> Self::Output; }
    pub trait Div<R = Self> { type Output; fn div(self, other: R) -> Self::Output; }
    pub struct Range<T> { start: T, end: T }
    impl<T> Iterator for Range<T> { type Item = T; }
}
