// Draws a scene with Mesa's lavapipe, and holds the "vulkan" convention against it.

#include <vulkan/vulkan.h>

#include <cstring>
#include <glm/gtc/matrix_transform.hpp>

#include "library/compare_job.h"
#include "support/support.h"

namespace lambent {
namespace {

constexpr VkExtent2D vulkan_extent{256, 192};

const char* const vulkan_scene = R"({"convention": "vulkan", "camera": {"orbit": {}},
  "image": {"background": [0.2, 0.4, 0.6], "multisample": true},
  "ambient": 0.1, "lights": [{"type": "point", "position": [3, 4, 3]}],
  "materials": {"m": {"diffuse": [0.7, 0.3, 0.1], "specular": 0.5, "shininess": 20}},
  "objects": [{"shape": "sphere", "segments": 14, "material": "m", "transform": [{"translate": [-0.8, 0, 0]}]},
              {"shape": "torus", "segments": 20, "material": "m", "transform": [{"rotate_x": 50}, {"translate": [0.7, 0.1, 0]}]}]})";

const char* const vulkan_vertex_shader = R"(#version 450
  layout(push_constant) uniform Camera { mat4 to_clip; };
  layout(location = 0) in vec3 vertex[2];
  layout(location = 0) out vec3 position_and_normal[2];
  void main() {
    gl_Position = to_clip * vec4(vertex[0], 1);
    position_and_normal = vertex;
  })";

const char* const vulkan_fragment_shader = R"(#version 450
  layout(location = 0) in vec3 position_and_normal[2];
  layout(location = 0) out vec4 color;
  void main() {
    vec3 p = position_and_normal[0], n = normalize(position_and_normal[1]);
    vec3 l = normalize(vec3(3, 4, 3) - p), h = normalize(l + normalize(vec3(1.1, 2.3, 5.2) - p));
    float highlight = dot(n, l) > 0 ? pow(max(dot(n, h), 0), 20) : 0;
    color = vec4(vec3(0.7, 0.3, 0.1) * (0.1 + max(dot(n, l), 0)) + 0.5 * highlight, 1);
  })";

void expect_success(VkResult result) {
  if (result != VK_SUCCESS) throw SystemError{"Vulkan failed with " + std::to_string(result)};
}

/// It is never destroyed. That would unload Mesa's drivers, and LeakSanitizer would report what their globals held.
VkInstance lasting_instance() {
  static VkInstance instance = nullptr;
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  if (instance == nullptr) expect_success(vkCreateInstance(&info, nullptr, &instance));
  return instance;
}

/// One device, on which all that is made lasts as long as it does.
class Lavapipe {
 public:
  Lavapipe() {
    std::array<VkPhysicalDevice, 16> all{};
    std::uint32_t count = all.size();
    vkEnumeratePhysicalDevices(lasting_instance(), &count, all.data());
    const auto* cpu = std::find_if(all.begin(), all.begin() + count, [](VkPhysicalDevice one) {
      VkPhysicalDeviceProperties properties;
      vkGetPhysicalDeviceProperties(one, &properties);
      return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    });
    if (cpu == all.begin() + count) throw SystemError{"lavapipe is not installed"};
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
    const VkPhysicalDeviceVulkan13Features features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                                    .dynamicRendering = VK_TRUE};
    const VkDeviceCreateInfo device{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                    .pNext = &features,
                                    .queueCreateInfoCount = 1,
                                    .pQueueCreateInfos = &queue};
    expect_success(vkCreateDevice(*cpu, &device, nullptr, &device_));
    VkCommandBufferAllocateInfo buffer{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                       .commandBufferCount = 1};
    buffer.commandPool =
        make(vkCreateCommandPool, vkDestroyCommandPool, {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO});
    expect_success(vkAllocateCommandBuffers(device_, &buffer, &commands_));
  }

  ~Lavapipe() {
    for (; !destroyers_.empty(); destroyers_.pop_back()) destroyers_.back()();
    vkDestroyDevice(device_, nullptr);
  }

  Lavapipe(const Lavapipe&) = delete;
  Lavapipe& operator=(const Lavapipe&) = delete;

  /// Draws triangles of positions and normals. Returns the colours, and the depth buffer if there is one sample.
  std::pair<Image, Image> draw(std::span<const Vec3f> vertices, const glm::mat4& to_clip,
                               VkSampleCountFlagBits samples) {
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    expect_success(vkBeginCommandBuffer(commands_, &begin));
    const bool resolves = samples != VK_SAMPLE_COUNT_1_BIT;
    const Attachment color = make_attachment(color_format, samples);
    const Attachment depth = make_attachment(depth_format, samples);
    const Attachment resolved = resolves ? make_attachment(color_format, VK_SAMPLE_COUNT_1_BIT) : color;
    VkRenderingAttachmentInfo to_color = attachment_info(color, {.color = {{0.2F, 0.4F, 0.6F, 1}}});
    to_color.resolveMode = resolves ? VK_RESOLVE_MODE_AVERAGE_BIT : VK_RESOLVE_MODE_NONE;
    to_color.resolveImageView = resolves ? resolved.view : VK_NULL_HANDLE;
    const VkRenderingAttachmentInfo to_depth = attachment_info(depth, {.depthStencil = {1, 0}});
    const VkRenderingInfo rendering{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                    .renderArea = {{}, vulkan_extent},
                                    .layerCount = 1,
                                    .colorAttachmentCount = 1,
                                    .pColorAttachments = &to_color,
                                    .pDepthAttachment = &to_depth};
    const Buffer corners = make_buffer(vertices.size_bytes());
    std::memcpy(corners.bytes, vertices.data(), vertices.size_bytes());
    const VkDeviceSize offset = 0;
    vkCmdBeginRendering(commands_, &rendering);
    vkCmdPushConstants(commands_, bind_pipeline(samples), VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(to_clip), &to_clip);
    vkCmdBindVertexBuffers(commands_, 0, 1, &corners.buffer, &offset);
    vkCmdDraw(commands_, static_cast<std::uint32_t>(vertices.size() / 2), 1, 0, 0);
    vkCmdEndRendering(commands_);
    const Buffer colors = copy_out(resolved);
    const Buffer depths = resolves ? Buffer{} : copy_out(depth);
    submit();

    constexpr int width = vulkan_extent.width;
    std::pair images{make_image(width, vulkan_extent.height, {ChannelType::uint8, Alpha::straight}),
                     make_image(width, vulkan_extent.height, float_format)};
    std::memcpy(images.first.bytes.get(), colors.bytes, 4 * pixel_count(images.first));
    for (std::size_t i = 0; i < pixel_count(images.second) && !resolves; ++i)
      store_values(images.second, pixel_number(width, i), Vec4{static_cast<const float*>(depths.bytes)[i]});
    return images;
  }

 private:
  static constexpr VkFormat color_format = VK_FORMAT_R8G8B8A8_UNORM;
  static constexpr VkFormat depth_format = VK_FORMAT_D32_SFLOAT;

  struct Buffer {
    VkBuffer buffer;
    void* bytes;
  };

  struct Attachment {
    VkImage image;
    VkImageView view;
    VkImageAspectFlags aspect;
  };

  template <typename Info, typename Handle>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info) {
    Handle handle{};
    expect_success(create(device_, &info, nullptr, &handle));
    destroyers_.emplace_back([=, this] { destroy(device_, handle, nullptr); });
    return handle;
  }

  /// Lavapipe has one type of memory, which the host can see.
  VkDeviceMemory allocate(VkDeviceSize size) {
    return make(vkAllocateMemory, vkFreeMemory,
                {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = size});
  }

  Buffer make_buffer(VkDeviceSize size) {
    VkDeviceMemory memory = allocate(size);
    Buffer made{make(vkCreateBuffer, vkDestroyBuffer,
                     {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                      .size = size,
                      .usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT})};
    expect_success(vkBindBufferMemory(device_, made.buffer, memory, 0));
    expect_success(vkMapMemory(device_, memory, 0, size, 0, &made.bytes));
    return made;
  }

  Attachment make_attachment(VkFormat format, VkSampleCountFlagBits samples) {
    const bool is_depth = format == depth_format;
    const VkImageUsageFlags usage =
        is_depth ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    const VkImageAspectFlags aspect = is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    VkImage image = make(vkCreateImage, vkDestroyImage,
                         {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                          .imageType = VK_IMAGE_TYPE_2D,
                          .format = format,
                          .extent = {vulkan_extent.width, vulkan_extent.height, 1},
                          .mipLevels = 1,
                          .arrayLayers = 1,
                          .samples = samples,
                          .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT});
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device_, image, &needs);
    expect_success(vkBindImageMemory(device_, image, allocate(needs.size), 0));
    const VkImageSubresourceRange whole{aspect, 0, 1, 0, 1};
    const VkImageMemoryBarrier to_general{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                          .image = image,
                                          .subresourceRange = whole};
    vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
                         nullptr, 0, nullptr, 1, &to_general);
    return {image,
            make(vkCreateImageView, vkDestroyImageView,
                 {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                  .image = image,
                  .viewType = VK_IMAGE_VIEW_TYPE_2D,
                  .format = format,
                  .subresourceRange = whole}),
            aspect};
  }

  static VkRenderingAttachmentInfo attachment_info(const Attachment& attachment, const VkClearValue& clear) {
    return {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
            .imageView = attachment.view,
            .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
            .resolveImageLayout = VK_IMAGE_LAYOUT_GENERAL,
            .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
            .clearValue = clear};
  }

  VkPipelineShaderStageCreateInfo compile(VkShaderStageFlagBits stage, const char* name, const char* text) {
    const Scratch folder;
    const Outcome outcome =
        Process{folder, {"glslangValidator", "-V", folder.write(name, text), "-o", "out.spv"}}.wait();
    EXPECT_EQ(outcome.code, 0) << outcome.out;
    const std::string code = folder.read("out.spv");
    return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = stage,
            .module = make(vkCreateShaderModule, vkDestroyShaderModule,
                           {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                            .codeSize = code.size(),
                            .pCode = reinterpret_cast<const std::uint32_t*>(code.data())}),
            .pName = "main"};
  }

  VkPipelineLayout bind_pipeline(VkSampleCountFlagBits samples) {
    const std::array stages{compile(VK_SHADER_STAGE_VERTEX_BIT, "a.vert", vulkan_vertex_shader),
                            compile(VK_SHADER_STAGE_FRAGMENT_BIT, "a.frag", vulkan_fragment_shader)};
    const VkPushConstantRange camera{VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(glm::mat4)};
    VkPipelineLayout layout = make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                                   {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                    .pushConstantRangeCount = 1,
                                    .pPushConstantRanges = &camera});
    const VkVertexInputBindingDescription binding{0, 2 * sizeof(Vec3f)};
    const std::array<VkVertexInputAttributeDescription, 2> attributes{
        {{0, 0, VK_FORMAT_R32G32B32_SFLOAT, 0}, {1, 0, VK_FORMAT_R32G32B32_SFLOAT, sizeof(Vec3f)}}};
    const VkPipelineVertexInputStateCreateInfo input{
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, nullptr, 0, 1, &binding, 2, attributes.data()};
    const VkPipelineInputAssemblyStateCreateInfo assembly{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkViewport viewport{0, 0, vulkan_extent.width, vulkan_extent.height, 0, 1};
    const VkRect2D scissor{{}, vulkan_extent};
    const VkPipelineViewportStateCreateInfo view{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo multisample{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = samples};
    const VkPipelineDepthStencilStateCreateInfo depth{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .depthTestEnable = VK_TRUE,
        .depthWriteEnable = VK_TRUE,
        .depthCompareOp = VK_COMPARE_OP_LESS};
    const VkPipelineColorBlendAttachmentState all_channels{.colorWriteMask = 15};
    const VkPipelineColorBlendStateCreateInfo blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                    .attachmentCount = 1,
                                                    .pAttachments = &all_channels};
    const VkPipelineRenderingCreateInfo formats{
        VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, nullptr, 0, 1, &color_format, depth_format};
    const VkGraphicsPipelineCreateInfo info{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                            &formats,
                                            0,
                                            2,
                                            stages.data(),
                                            &input,
                                            &assembly,
                                            nullptr,
                                            &view,
                                            &raster,
                                            &multisample,
                                            &depth,
                                            &blend,
                                            nullptr,
                                            layout};
    VkPipeline pipeline{};
    expect_success(vkCreateGraphicsPipelines(device_, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
    destroyers_.emplace_back([=, this] { vkDestroyPipeline(device_, pipeline, nullptr); });
    vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    return layout;
  }

  Buffer copy_out(const Attachment& attachment) {
    const Buffer copy = make_buffer(VkDeviceSize{4} * vulkan_extent.width * vulkan_extent.height);
    const VkMemoryBarrier drawn{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                                VK_ACCESS_MEMORY_READ_BIT};
    vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1,
                         &drawn, 0, nullptr, 0, nullptr);
    const VkBufferImageCopy region{.imageSubresource = {attachment.aspect, 0, 0, 1},
                                   .imageExtent = {vulkan_extent.width, vulkan_extent.height, 1}};
    vkCmdCopyImageToBuffer(commands_, attachment.image, VK_IMAGE_LAYOUT_GENERAL, copy.buffer, 1, &region);
    return copy;
  }

  void submit() {
    expect_success(vkEndCommandBuffer(commands_));
    VkQueue queue{};
    vkGetDeviceQueue(device_, 0, 0, &queue);
    const VkSubmitInfo work{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
    expect_success(vkQueueSubmit(queue, 1, &work, VK_NULL_HANDLE));
    expect_success(vkQueueWaitIdle(queue));
  }

  VkDevice device_{};
  VkCommandBuffer commands_{};
  std::vector<std::function<void()>> destroyers_;
};

/// A camera as Vulkan programs make it with GLM, and the same two matrices in a scene.
class Vulkan : public testing::Test {
 protected:
  Vulkan() { projection_[1][1] *= -1; }

  [[nodiscard]] std::pair<Image, Image> draw_with_lavapipe(VkSampleCountFlagBits samples) const {
    std::vector<Vec3f> vertices;
    for (const Object& object : load(vulkan_scene).scene.objects) {
      const Mesh& mesh = *object.mesh;
      const glm::mat4 placement{object.placements[0]};
      for (std::size_t t = 0; t < mesh.triangles.size(); ++t) {
        for (int k = 0; k < 3; ++k) {
          vertices.emplace_back(placement * Vec4f{mesh.positions[mesh.triangles[t][k]], 1});
          vertices.push_back(
              glm::normalize(glm::mat3{placement} * mesh.normals.values[indices_of(mesh.normals, mesh)[t][k]]));
        }
      }
    }
    return Lavapipe{}.draw(vertices, projection_ * view_, samples);
  }

  [[nodiscard]] Verdict verdict_on(const ImageInput& drawn, const Strings& sets,
                                   const CompareOptions& options = {}) const {
    const auto numbers = [](const glm::mat4& matrix) { return std::vector<float>(&matrix[0][0], &matrix[0][0] + 16); };
    const Json camera{{"type", "matrices"}, {"view", numbers(view_)}, {"projection", numbers(projection_)}};
    SceneOptions scene{.sets = {{"camera=" + camera.dump()}}};
    for (const std::string& set : sets) scene.sets.emplace_back(set);
    return compare_with_reference(folder_.write("scene.json", vulkan_scene), scene, drawn, options, {});
  }

 private:
  Scratch folder_;
  glm::mat4 view_ = glm::lookAtRH(Vec3f{1.1, 2.3, 5.2}, Vec3f{0}, Vec3f{0, 1, 0});
  glm::mat4 projection_ = glm::perspectiveRH_ZO(0.6F, 4.0F / 3, 1.0F, 40.0F);
};

testing::AssertionResult is_match(const Verdict& verdict) {
  return testing::AssertionResult{verdict.report.match} << report_text(verdict.report);
}

TEST_F(Vulkan, ColourAndDepthMatchTheConvention) {
  auto images = draw_with_lavapipe(VK_SAMPLE_COUNT_1_BIT);
  const ImageInput color = std::make_shared<const Image>(std::move(images.first));
  const ImageInput depth = std::make_shared<const Image>(std::move(images.second));
  EXPECT_TRUE(is_match(verdict_on(color, {})));
  EXPECT_FALSE(is_match(verdict_on(color, {"camera.clip_y=up"})));
  EXPECT_TRUE(is_match(verdict_on(depth, {}, {.aov = "window_depth"})));
  EXPECT_FALSE(is_match(verdict_on(depth, {"camera.clip_depth=-1..1"}, {.aov = "window_depth"})));
}

TEST_F(Vulkan, FourSamplesLieWhereTheConventionSays) {
  const ImageInput color = std::make_shared<const Image>(draw_with_lavapipe(VK_SAMPLE_COUNT_4_BIT).first);
  EXPECT_TRUE(is_match(verdict_on(color, {"image.samples=4"})));
  EXPECT_FALSE(is_match(verdict_on(color, {"image.samples=4", "image.sample_y=up"})));
}

}  // namespace
}  // namespace lambent
