//! Protocol Buffers' wire format, read in place.

/// The bytes do not follow the format.
#[derive(Debug, Clone, Copy)]
pub struct Malformed;

#[derive(Debug, Clone, Copy)]
pub enum Value<'a> {
    Number(u64),
    Bytes(&'a [u8]),
    /// Fixed-width fields, which OpenStreetMap does not use.
    Other,
}

/// Calls `visit` with the number and value of each of a message's fields.
pub fn fields<'a>(
    mut bytes: &'a [u8],
    mut visit: impl FnMut(u64, Value<'a>) -> Result<(), Malformed>,
) -> Result<(), Malformed> {
    while !bytes.is_empty() {
        let key = varint(&mut bytes).ok_or(Malformed)?;
        let value = match key & 7 {
            0 => varint(&mut bytes).map(Value::Number),
            1 => bytes.split_off(..8).map(|_| Value::Other),
            2 => varint(&mut bytes).and_then(|length| bytes.split_off(..length.try_into().ok()?)).map(Value::Bytes),
            5 => bytes.split_off(..4).map(|_| Value::Other),
            _ => None,
        };
        visit(key >> 3, value.ok_or(Malformed)?)?;
    }
    Ok(())
}

/// A message's first `N` fields by number: the bytes of those that have bytes, and the value of the others.
pub fn table<const N: usize>(message: &[u8]) -> Result<([&[u8]; N], [u64; N]), Malformed> {
    let (mut slices, mut numbers) = ([&[][..]; N], [0; N]);
    fields(message, |field, value| {
        match value {
            Value::Bytes(bytes) if field < N as u64 => slices[field as usize] = bytes,
            Value::Number(number) if field < N as u64 => numbers[field as usize] = number,
            _ => {}
        }
        Ok(())
    })?;
    Ok((slices, numbers))
}

pub fn packed(mut bytes: &[u8]) -> impl Iterator<Item = u64> {
    std::iter::from_fn(move || varint(&mut bytes))
}

/// Packed signed differences, added up.
pub fn running_sums(bytes: &[u8]) -> impl Iterator<Item = i64> {
    packed(bytes).scan(0i64, |sum, step| {
        *sum = sum.wrapping_add(zigzag(step));
        Some(*sum)
    })
}

pub fn count(packed: &[u8]) -> usize {
    packed.iter().filter(|&&byte| byte < 0x80).count()
}

pub fn zigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}

#[inline]
fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for (index, &byte) in bytes.iter().take(10).enumerate() {
        value |= u64::from(byte & 0x7f) << (7 * index);
        if byte < 0x80 {
            *bytes = &bytes[index + 1..];
            return Some(value);
        }
    }
    None
}
