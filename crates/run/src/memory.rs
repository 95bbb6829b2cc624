//! The device's address space.

/// An access to an address that nothing is at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unmapped(pub u64);

/// Not in the first 4 GiB, so that code which loses the high half of an address fails.
const FIRST_ADDRESS: u64 = (1 << 33) + GUARD;
/// Enough for an image descriptor, which omits the low eight bits.
const ALIGNMENT: u64 = 256;
/// Unmapped bytes after each allocation, so that an overrun does not land in the next.
const GUARD: u64 = 1 << 16;

/// A flat 64-bit memory, in which only allocated bytes exist.
#[derive(Clone, Default)]
pub struct Memory {
    /// By increasing address.
    allocations: Vec<Allocation>,
    /// The parts of sparse textures that have no memory behind them. They hold zeros, and stores to them are dropped.
    absent: Vec<std::ops::Range<u64>>,
    /// Verify sets this where the source itself reads beyond the end of a buffer, so that its other results can be
    /// compared on a chip that checks no bounds. A store is never forgiven.
    pub forgives_overruns: bool,
}

#[derive(Clone)]
struct Allocation {
    address: u64,
    bytes: Vec<u8>,
}

impl Memory {
    /// Maps `bytes` and gives their address. Up to 4 GiB in all, allocations share the high half of their
    /// addresses, so 32-bit pointers can reach them.
    pub fn allocate(&mut self, bytes: Vec<u8>) -> u64 {
        let after_last = self.allocations.last().map(|last| last.address + last.bytes.len() as u64 + GUARD);
        let address = after_last.unwrap_or(FIRST_ADDRESS).next_multiple_of(ALIGNMENT);
        self.allocations.push(Allocation { address, bytes });
        address
    }

    pub fn allocate_dwords(&mut self, dwords: &[u32]) -> u64 {
        self.allocate(dwords.iter().flat_map(|dword| dword.to_le_bytes()).collect())
    }

    /// Puts later allocations above an address, if they would not be there anyway. It counts as an allocation.
    pub fn skip_to(&mut self, address: u64) {
        if self.allocations.last().is_none_or(|last| last.address + (last.bytes.len() as u64) < address) {
            self.allocations.push(Allocation { address, bytes: Vec::new() });
        }
    }

    /// Takes the memory from behind some bytes of a sparse texture.
    pub fn evict(&mut self, address: u64, length: usize) -> Result<(), Unmapped> {
        self.bytes_mut(address, length)?.fill(0);
        self.absent.push(address..address + length as u64);
        Ok(())
    }

    pub fn is_resident(&self, address: u64) -> bool {
        !self.absent.iter().any(|range| range.contains(&address))
    }

    pub fn allocation_count(&self) -> usize {
        self.allocations.len()
    }

    /// Unmaps all but the first `count` allocations.
    pub fn free_from(&mut self, count: usize) {
        self.allocations.truncate(count);
    }

    pub fn bytes(&self, address: u64, length: usize) -> Result<&[u8], Unmapped> {
        let (index, range) = self.find(address, length)?;
        Ok(&self.allocations[index].bytes[range])
    }

    pub fn bytes_mut(&mut self, address: u64, length: usize) -> Result<&mut [u8], Unmapped> {
        let (index, range) = self.find(address, length)?;
        Ok(&mut self.allocations[index].bytes[range])
    }

    /// For a load on a chip that checks no bounds: the bytes at an address that was reached from `base`. Where overruns
    /// are forgiven, they stop short at the end of the allocation that `base` is in.
    pub fn unchecked_bytes(&self, base: u64, address: u64, length: usize) -> Result<&[u8], Unmapped> {
        if !self.forgives_overruns {
            return self.bytes(address, length);
        }
        let Some(allocation) = self.allocations.iter().rfind(|allocation| allocation.address <= base) else {
            return Ok(&[]);
        };
        let size = allocation.bytes.len();
        let start = address.wrapping_sub(allocation.address).min(size as u64) as usize;
        Ok(&allocation.bytes[start..size.min(start + length)])
    }

    pub fn dwords(&self, address: u64, count: usize) -> Result<Vec<u32>, Unmapped> {
        Ok(to_dwords(self.bytes(address, 4 * count)?))
    }

    fn find(&self, address: u64, length: usize) -> Result<(usize, std::ops::Range<usize>), Unmapped> {
        let after = self.allocations.partition_point(|allocation| allocation.address <= address);
        let index = after.checked_sub(1).ok_or(Unmapped(address))?;
        let allocation = &self.allocations[index];
        let range = checked_range(address - allocation.address, length, allocation.bytes.len());
        Ok((index, range.ok_or(Unmapped(address))?))
    }
}

/// The `length` bytes from `offset`, if they lie within `size`.
pub fn checked_range(offset: u64, length: usize, size: usize) -> Option<std::ops::Range<usize>> {
    let start = usize::try_from(offset).ok()?;
    let end = start.checked_add(length)?;
    (end <= size).then_some(start..end)
}

/// The number that up to eight bytes hold.
pub(crate) fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte))
}

/// Bytes after the last whole dword are dropped.
pub(crate) fn to_dwords(bytes: &[u8]) -> Vec<u32> {
    let (dwords, _) = bytes.as_chunks();
    dwords.iter().map(|&dword| u32::from_le_bytes(dword)).collect()
}
