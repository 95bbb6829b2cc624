//! Runs our sm90 code on a real GPU, through the CUDA driver, which is loaded only if it is there.
//!
//! What is made on the GPU lasts until the process ends.

#![allow(unsafe_code)]

mod cubin;

use std::any::Any;
use std::ffi::{c_char, c_void};
use std::ptr::null_mut;

use libloading::Library;
use nvidia::abi::{DescriptorKind, Resource, root};
use shaderlens::internal::{Pipeline, Watchers, link_stages};
use shaderlens::{Request, Target};

type Handle = *mut c_void;

/// A compute shader as a cubin.
pub struct Kernel {
    pub cubin: Vec<u8>,
    pub program: Box<nvidia::Program>,
    shader: ir::Shader,
    parameter_bytes: u32,
}

impl Kernel {
    /// Gives `None` for a shader with textures or local memory, which CUDA reaches in other ways than NVK.
    pub fn compile(request: &Request) -> Option<Self> {
        let mut request = request.clone();
        request.target = Target::Sm90;
        request.preset = Target::Sm90.default_preset();
        let stage = link_stages(&request, None).unwrap().remove(0);
        let pipeline = Pipeline { backend: Some(&nvidia::SM90), ..request.pipeline() };
        let products = pipeline.run(stage.shader.clone(), &stage.destination, Watchers::default()).complete().unwrap();
        let program: Box<nvidia::Program> = (products.program.unwrap() as Box<dyn Any>).downcast().unwrap();

        let interface = &program.interface;
        assert_eq!((interface.root.bank, interface.root.offset), (0, cubin::PARAMETERS));
        if interface.local_bytes > 0 || interface.descriptors.iter().any(|each| each.kind != DescriptorKind::Buffer) {
            return None;
        }
        let ends = interface.descriptors.iter().map(|each| each.place.offset + each.kind.bytes() - cubin::PARAMETERS);
        let parameter_bytes = ends.fold(root::BYTES, u32::max);
        Some(Self { cubin: cubin::wrap(&program, parameter_bytes), program, shader: stage.shader, parameter_bytes })
    }
}

/// Calls a function of the driver, which must succeed. Each argument comes with its C type.
macro_rules! call {
    ($library:expr, $name:ident($($argument:expr => $type:ty),* $(,)?)) => {{
        // SAFETY: the types are those of `cuda.h`, and every pointer is to something that outlives the call.
        let status = unsafe {
            let function = $library.get::<unsafe extern "C" fn($($type),*) -> i32>(stringify!($name).as_bytes()).unwrap();
            function($($argument),*)
        };
        if status == 0 { Ok(()) } else { Err(format!("{} fails with {status}", stringify!($name))) }
    }};
}

/// It belongs to the thread that opened it.
pub struct Gpu {
    library: Library,
}

impl Gpu {
    /// Gives `None` after saying that the test is skipped. With `SHADERLENS_REQUIRE_GPU` set, that fails the test
    /// instead.
    pub fn open() -> Option<Self> {
        let reason = match Self::try_open() {
            Ok(gpu) => return Some(gpu),
            Err(reason) => reason,
        };
        assert!(std::env::var_os("SHADERLENS_REQUIRE_GPU").is_none(), "a GPU is required, but {reason}");
        eprintln!("skipped: this needs a GPU of compute capability 9.0, but {reason}");
        None
    }

    fn try_open() -> Result<Self, String> {
        const MAJOR_CAPABILITY: i32 = 75;
        // SAFETY: the driver's initialisers have no conditions.
        let library = unsafe { Library::new("libcuda.so.1") }.map_err(|_| "the CUDA driver is not installed")?;
        let mut device = 0;
        let mut major = 0;
        let mut context = null_mut();
        call!(library, cuInit(0 => u32))?;
        call!(library, cuDeviceGet(&mut device => *mut i32, 0 => i32))?;
        call!(library, cuDeviceGetAttribute(&mut major => *mut i32, MAJOR_CAPABILITY => i32, device => i32))?;
        if major != 9 {
            return Err(format!("the first has {major}.x"));
        }
        call!(library, cuDevicePrimaryCtxRetain(&mut context => *mut Handle, device => i32))?;
        call!(library, cuCtxSetCurrent(context => Handle))?;
        Ok(Self { library })
    }

    /// Gives the buffers afterwards, in the same order. They go by their blocks' names.
    pub fn dispatch(&self, kernel: &Kernel, groups: [u32; 3], buffers: Vec<(&str, Vec<u32>)>) -> Vec<Vec<u32>> {
        let addresses: Vec<u64> = buffers.iter().map(|(_, words)| self.upload(words)).collect();
        let interface = &kernel.program.interface;
        let mut table = vec![0; kernel.parameter_bytes as usize / 4];
        table[root::GROUP_COUNT as usize / 4..][..3].copy_from_slice(&groups);
        for descriptor in &interface.descriptors {
            let (address, words) = match descriptor.resource {
                Resource::ConstantData => (self.upload(&interface.constant_data), &interface.constant_data),
                Resource::Member { variable, index } => {
                    let members = run::resources::members(&kernel.shader.types, &kernel.shader.variables[variable]);
                    let given = buffers.iter().position(|(name, _)| *name == members[index as usize].0).unwrap();
                    (addresses[given], &buffers[given].1)
                }
                other => panic!("{other:?} is not given"),
            };
            let place = (descriptor.place.offset - cubin::PARAMETERS) as usize / 4;
            table[place..][..3].copy_from_slice(&[address as u32, (address >> 32) as u32, 4 * words.len() as u32]);
        }
        self.launch(kernel, groups, &mut table).unwrap();

        let download = |((_, mut words), address): ((&str, Vec<u32>), u64)| {
            let bytes = 4 * words.len();
            call!(self.library, cuMemcpyDtoH_v2(words.as_mut_ptr() => *mut u32, address => u64, bytes => usize))
                .unwrap();
            words
        };
        buffers.into_iter().zip(addresses).map(download).collect()
    }

    fn upload(&self, words: &[u32]) -> u64 {
        let bytes = 4 * words.len();
        let mut address = 0;
        call!(self.library, cuMemAlloc_v2(&mut address => *mut u64, bytes.max(4) => usize)).unwrap();
        call!(self.library, cuMemcpyHtoD_v2(address => u64, words.as_ptr() => *const u32, bytes => usize)).unwrap();
        address
    }

    fn launch(&self, kernel: &Kernel, groups: [u32; 3], table: &mut [u32]) -> Result<(), String> {
        let library = &self.library;
        let mut module = null_mut();
        let mut function = null_mut();
        call!(library, cuModuleLoadData(&mut module => *mut Handle, kernel.cubin.as_ptr() => *const u8))?;
        call!(library, cuModuleGetFunction(&mut function => *mut Handle, module => Handle, c"main".as_ptr() => *const c_char))?;
        let size = kernel.shader.info.local_size();
        let mut parameters = [table.as_mut_ptr()];
        call!(library, cuLaunchKernel(
            function => Handle,
            groups[0] => u32, groups[1] => u32, groups[2] => u32,
            size[0] => u32, size[1] => u32, size[2] => u32,
            0 => u32, null_mut() => Handle,
            parameters.as_mut_ptr() => *mut *mut u32, null_mut() => Handle,
        ))?;
        call!(library, cuCtxSynchronize())
    }
}
