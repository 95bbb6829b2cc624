//! Runs SPIR-V on lavapipe, Mesa's Vulkan driver for the processor. One device serves all tests, and what is made on
//! it lasts until the process ends.

#![allow(unsafe_code)]

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use ash::{Device, Entry, Instance, ext, vk};

pub struct Lavapipe {
    _library: Entry,
    instance: Instance,
    device: Device,
}

/// A descriptor in set 0.
#[derive(Clone)]
pub struct Binding {
    pub number: u32,
    pub kind: vk::DescriptorType,
    /// The contents of a buffer, or of an array of 4 by 4 images whose texels are one word each.
    pub words: Vec<u32>,
}

impl Binding {
    fn images(&self) -> Option<&[[u32; 16]]> {
        let is_buffer = [vk::DescriptorType::STORAGE_BUFFER, vk::DescriptorType::UNIFORM_BUFFER].contains(&self.kind);
        (!is_buffer).then_some(self.words.as_chunks().0)
    }
}

/// The device, or `None` after saying that the test is skipped, as [`crate::common::tool`] does.
pub fn lavapipe() -> Option<MutexGuard<'static, Lavapipe>> {
    static DEVICE: LazyLock<Option<Mutex<Lavapipe>>> = LazyLock::new(|| Lavapipe::open().map(Mutex::new));
    if DEVICE.is_none() {
        assert!(std::env::var_os("SHADERLENS_REQUIRE_TOOLS").is_none(), "lavapipe is required but not installed");
        eprintln!("skipped: lavapipe is not installed");
    }
    DEVICE.as_ref().map(|device| device.lock().unwrap_or_else(PoisonError::into_inner))
}

struct Buffer {
    handle: vk::Buffer,
    words: *mut [u32],
}

impl Buffer {
    fn read(&self) -> Vec<u32> {
        // SAFETY: the memory stays mapped, and the device is idle.
        unsafe { (*self.words).to_vec() }
    }
}

// SAFETY, throughout: every handle comes from this device and is never destroyed, and the mutex keeps threads apart.
impl Lavapipe {
    fn open() -> Option<Self> {
        unsafe {
            let library = Entry::load().ok()?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let info = vk::InstanceCreateInfo::default().application_info(&application);
            let instance = library.create_instance(&info, None).ok()?;
            let is_lavapipe = |&device: &vk::PhysicalDevice| {
                let properties = instance.get_physical_device_properties(device);
                properties.device_name_as_c_str().is_ok_and(|name| name.to_bytes().starts_with(b"llvmpipe"))
            };
            let physical = instance.enumerate_physical_devices().ok()?.into_iter().find(is_lavapipe)?;
            let mut v11 = vk::PhysicalDeviceVulkan11Features::default();
            let mut v12 = vk::PhysicalDeviceVulkan12Features::default();
            let mut v13 = vk::PhysicalDeviceVulkan13Features::default();
            let mut feedback = vk::PhysicalDeviceTransformFeedbackFeaturesEXT::default();
            let features = vk::PhysicalDeviceFeatures2::default().push_next(&mut v11).push_next(&mut v12);
            let mut features = features.push_next(&mut v13).push_next(&mut feedback);
            instance.get_physical_device_features2(physical, &mut features);
            let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
            let extensions = [ext::transform_feedback::NAME.as_ptr()];
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
            let device = instance.create_device(physical, &info.push_next(&mut features), None).unwrap();
            Some(Self { _library: library, instance, device })
        }
    }

    /// Runs one workgroup, and gives what each buffer then holds.
    pub fn dispatch(&self, code: &[u32], bindings: &[Binding], push_constants: &[u32]) -> Vec<Vec<u32>> {
        let device = &self.device;
        let point = vk::PipelineBindPoint::COMPUTE;
        let stage = vk::ShaderStageFlags::COMPUTE;
        let buffers: Vec<_> = bindings.iter().map(|binding| self.buffer(&binding.words)).collect();
        let (layout, set) = self.descriptors(bindings, &buffers);
        let info = vk::ComputePipelineCreateInfo::default().stage(self.stage(stage, code)).layout(layout);
        let bytes: Vec<_> = push_constants.iter().flat_map(|word| word.to_ne_bytes()).collect();
        unsafe {
            let pipeline = device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None).unwrap()[0];
            self.submit(|commands| {
                device.cmd_bind_pipeline(commands, point, pipeline);
                device.cmd_bind_descriptor_sets(commands, point, layout, 0, &[set], &[]);
                device.cmd_push_constants(commands, layout, stage, 0, &bytes);
                device.cmd_dispatch(commands, 1, 1, 1);
            });
        }
        buffers.iter().map(Buffer::read).collect()
    }

    /// Draws points with a vertex shader and perhaps a geometry shader, and gives the transform-feedback buffers.
    pub fn capture(&self, modules: &[Vec<u32>], points: u32, initial: &[Vec<u32>]) -> Vec<Vec<u32>> {
        let device = &self.device;
        let feedback = ext::transform_feedback::Device::new(&self.instance, &self.device);
        let kinds = [vk::ShaderStageFlags::VERTEX, vk::ShaderStageFlags::GEOMETRY];
        let stages: Vec<_> = kinds.into_iter().zip(modules).map(|(kind, code)| self.stage(kind, code)).collect();
        let buffers: Vec<_> = initial.iter().map(|words| self.buffer(words)).collect();
        let inputs = Default::default();
        let mut rendering = vk::PipelineRenderingCreateInfo::default();
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::POINT_LIST);
        let raster =
            vk::PipelineRasterizationStateCreateInfo::default().rasterizer_discard_enable(true).line_width(1.0);
        let area = vk::Rect2D::default().extent(vk::Extent2D { width: 1, height: 1 });
        unsafe {
            let info = vk::GraphicsPipelineCreateInfo::default()
                .stages(&stages)
                .vertex_input_state(&inputs)
                .input_assembly_state(&assembly)
                .rasterization_state(&raster)
                .layout(device.create_pipeline_layout(&Default::default(), None).unwrap())
                .push_next(&mut rendering);
            let pipeline = device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None).unwrap()[0];
            self.submit(|commands| {
                device.cmd_begin_rendering(commands, &vk::RenderingInfo::default().render_area(area).layer_count(1));
                device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
                let functions = feedback.fp();
                let none = std::ptr::null();
                for (index, buffer) in (0..).zip(&buffers) {
                    let size = 4 * buffer.words.len() as u64;
                    (functions.cmd_bind_transform_feedback_buffers_ext)(commands, index, 1, &buffer.handle, &0, &size);
                }
                (functions.cmd_begin_transform_feedback_ext)(commands, 0, 0, none, std::ptr::null());
                device.cmd_draw(commands, points, 1, 0, 0);
                (functions.cmd_end_transform_feedback_ext)(commands, 0, 0, none, std::ptr::null());
                device.cmd_end_rendering(commands);
            });
        }
        buffers.iter().map(Buffer::read).collect()
    }

    fn stage(&self, stage: vk::ShaderStageFlags, code: &[u32]) -> vk::PipelineShaderStageCreateInfo<'static> {
        let info = vk::ShaderModuleCreateInfo::default().code(code);
        let module = unsafe { self.device.create_shader_module(&info, None) }.unwrap();
        vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main")
    }

    /// Lavapipe's one type of memory is the host's.
    fn buffer(&self, words: &[u32]) -> Buffer {
        use vk::BufferUsageFlags as Usage;
        let usage =
            Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFORM_FEEDBACK_BUFFER_EXT;
        let device = &self.device;
        let info = vk::BufferCreateInfo::default().size(size_of_val(words) as u64).usage(usage);
        unsafe {
            let handle = device.create_buffer(&info, None).unwrap();
            let size = device.get_buffer_memory_requirements(handle).size;
            let memory =
                device.allocate_memory(&vk::MemoryAllocateInfo::default().allocation_size(size), None).unwrap();
            device.bind_buffer_memory(handle, memory, 0).unwrap();
            let start = device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default()).unwrap().cast::<u32>();
            start.copy_from(words.as_ptr(), words.len());
            Buffer { handle, words: std::ptr::slice_from_raw_parts_mut(start, words.len()) }
        }
    }

    /// One of the images in `texels`, with a sampler that takes the nearest texel and repeats.
    fn image(&self, texels: &Buffer, index: usize) -> vk::DescriptorImageInfo {
        use vk::ImageUsageFlags as Usage;
        let device = &self.device;
        let format = vk::Format::R32_UINT;
        let image_layout = vk::ImageLayout::GENERAL;
        let extent = vk::Extent3D { width: 4, height: 4, depth: 1 };
        let color = vk::ImageAspectFlags::COLOR;
        let info = vk::ImageCreateInfo::default().image_type(vk::ImageType::TYPE_2D).format(format).extent(extent);
        let info = info.mip_levels(1).array_layers(1).samples(vk::SampleCountFlags::TYPE_1);
        let range = vk::ImageSubresourceRange::default().aspect_mask(color).level_count(1).layer_count(1);
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(color).layer_count(1);
        let copy = vk::BufferImageCopy::default().buffer_offset(64 * index as u64).image_subresource(layers);
        unsafe {
            let info = info.usage(Usage::SAMPLED | Usage::STORAGE | Usage::TRANSFER_DST);
            let image = device.create_image(&info, None).unwrap();
            let info =
                vk::MemoryAllocateInfo::default().allocation_size(device.get_image_memory_requirements(image).size);
            device.bind_image_memory(image, device.allocate_memory(&info, None).unwrap(), 0).unwrap();
            let barrier =
                vk::ImageMemoryBarrier::default().image(image).new_layout(image_layout).subresource_range(range);
            self.submit(|commands| {
                let all = vk::PipelineStageFlags::ALL_COMMANDS;
                device.cmd_pipeline_barrier(commands, all, all, Default::default(), &[], &[], &[barrier]);
                device.cmd_copy_buffer_to_image(
                    commands,
                    texels.handle,
                    image,
                    image_layout,
                    &[copy.image_extent(extent)],
                );
            });
            let info =
                vk::ImageViewCreateInfo::default().image(image).view_type(vk::ImageViewType::TYPE_2D).format(format);
            let image_view = device.create_image_view(&info.subresource_range(range), None).unwrap();
            let sampler = device.create_sampler(&Default::default(), None).unwrap();
            vk::DescriptorImageInfo { sampler, image_view, image_layout }
        }
    }

    fn descriptors(&self, bindings: &[Binding], buffers: &[Buffer]) -> (vk::PipelineLayout, vk::DescriptorSet) {
        let device = &self.device;
        let stage = vk::ShaderStageFlags::COMPUTE;
        let entries: Vec<_> = bindings
            .iter()
            .map(|binding| {
                let entry =
                    vk::DescriptorSetLayoutBinding::default().binding(binding.number).descriptor_type(binding.kind);
                entry.descriptor_count(binding.images().map_or(1, <[_]>::len) as u32).stage_flags(stage)
            })
            .collect();
        let sizes: Vec<_> = entries
            .iter()
            .map(|entry| {
                vk::DescriptorPoolSize::default().ty(entry.descriptor_type).descriptor_count(entry.descriptor_count)
            })
            .collect();
        let constants = [vk::PushConstantRange { stage_flags: stage, offset: 0, size: 128 }];
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&entries);
            let layouts = [device.create_descriptor_set_layout(&info, None).unwrap()];
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let pool = device.create_descriptor_pool(&info, None).unwrap();
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
            let set = device.allocate_descriptor_sets(&info).unwrap()[0];
            for (binding, buffer) in bindings.iter().zip(buffers) {
                let whole = [vk::DescriptorBufferInfo { buffer: buffer.handle, offset: 0, range: vk::WHOLE_SIZE }];
                let images =
                    (0..binding.images().map_or(0, <[_]>::len)).map(|at| self.image(buffer, at)).collect::<Vec<_>>();
                let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(binding.number);
                let write = if images.is_empty() { write.buffer_info(&whole) } else { write.image_info(&images) };
                device.update_descriptor_sets(&[write.descriptor_type(binding.kind)], &[]);
            }
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts).push_constant_ranges(&constants);
            (device.create_pipeline_layout(&info, None).unwrap(), set)
        }
    }

    /// Records commands, runs them and waits.
    fn submit(&self, record: impl FnOnce(vk::CommandBuffer)) {
        let device = &self.device;
        unsafe {
            let pool = device.create_command_pool(&Default::default(), None).unwrap();
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info).unwrap();
            device.begin_command_buffer(commands[0], &Default::default()).unwrap();
            record(commands[0]);
            device.end_command_buffer(commands[0]).unwrap();
            let queue = device.get_device_queue(0, 0);
            let batch = vk::SubmitInfo::default().command_buffers(&commands);
            device.queue_submit(queue, &[batch], vk::Fence::null()).unwrap();
            device.queue_wait_idle(queue).unwrap();
        }
    }
}
