// Declaring arrays, bound or reached by address.
#ifndef MYRIAD_GPU_BUFFERS_GLSL
#define MYRIAD_GPU_BUFFERS_GLSL
#extension GL_EXT_scalar_block_layout : require

#define BOUND_ARRAY(index, access, type, name)                                                                         \
    layout(binding = index, scalar) restrict access buffer name##_block                                                \
    {                                                                                                                  \
        type name[];                                                                                                   \
    }

#define READ_ARRAY(index, type, name) BOUND_ARRAY(index, readonly, type, name)
#define WRITE_ARRAY(index, type, name) BOUND_ARRAY(index, writeonly, type, name)
#define UPDATE_ARRAY(index, type, name) BOUND_ARRAY(index, , type, name)

// A type of GL_EXT_buffer_reference, whose member is `items`.
#define ADDRESSED_ARRAY(name, access, type, alignment)                                                                 \
    layout(buffer_reference, scalar, buffer_reference_align = alignment) access buffer name                            \
    {                                                                                                                  \
        type items[];                                                                                                  \
    }

#define PARAMETERS(type)                                                                                               \
    layout(push_constant, scalar) uniform Parameters                                                                   \
    {                                                                                                                  \
        type parameters;                                                                                               \
    }

#endif
