package spirv

// An opcode is the number of an instruction. The names here are those of the SPIR-V specification.
type opcode uint32

const (
	opName                 opcode = 5
	opExtInstImport        opcode = 11
	opExtInst              opcode = 12
	opMemoryModel          opcode = 14
	opEntryPoint           opcode = 15
	opExecutionMode        opcode = 16
	opCapability           opcode = 17
	opTypeVoid             opcode = 19
	opTypeBool             opcode = 20
	opTypeInt              opcode = 21
	opTypeFloat            opcode = 22
	opTypeVector           opcode = 23
	opTypeArray            opcode = 28
	opTypeStruct           opcode = 30
	opTypePointer          opcode = 32
	opTypeFunction         opcode = 33
	opConstantTrue         opcode = 41
	opConstant             opcode = 43
	opConstantNull         opcode = 46
	opSpecConstant         opcode = 50
	opFunction             opcode = 54
	opFunctionEnd          opcode = 56
	opVariable             opcode = 59
	opLoad                 opcode = 61
	opStore                opcode = 62
	opAccessChain          opcode = 65
	opDecorate             opcode = 71
	opMemberDecorate       opcode = 72
	opCompositeConstruct   opcode = 80
	opCompositeExtract     opcode = 81
	opConvertFToU          opcode = 109
	opConvertFToS          opcode = 110
	opConvertSToF          opcode = 111
	opConvertUToF          opcode = 112
	opUConvert             opcode = 113
	opSConvert             opcode = 114
	opFConvert             opcode = 115
	opConvertUToPtr        opcode = 120
	opBitcast              opcode = 124
	opSNegate              opcode = 126
	opFNegate              opcode = 127
	opIAdd                 opcode = 128
	opFAdd                 opcode = 129
	opISub                 opcode = 130
	opFSub                 opcode = 131
	opIMul                 opcode = 132
	opFMul                 opcode = 133
	opUDiv                 opcode = 134
	opSDiv                 opcode = 135
	opFDiv                 opcode = 136
	opUMod                 opcode = 137
	opLogicalOr            opcode = 166
	opLogicalAnd           opcode = 167
	opLogicalNot           opcode = 168
	opSelect               opcode = 169
	opIEqual               opcode = 170
	opULessThan            opcode = 176
	opSLessThan            opcode = 177
	opFOrdEqual            opcode = 180
	opFOrdLessThan         opcode = 184
	opShiftRightLogical    opcode = 194
	opShiftRightArithmetic opcode = 195
	opShiftLeftLogical     opcode = 196
	opBitwiseOr            opcode = 197
	opBitwiseXor           opcode = 198
	opBitwiseAnd           opcode = 199
	opBitFieldInsert       opcode = 201
	opBitFieldSExtract     opcode = 202
	opBitFieldUExtract     opcode = 203
	opControlBarrier       opcode = 224
	opAtomicExchange       opcode = 229
	opAtomicUMax           opcode = 239
	opAtomicAnd            opcode = 240
	opAtomicOr             opcode = 241
	opPhi                  opcode = 245
	opLoopMerge            opcode = 246
	opSelectionMerge       opcode = 247
	opLabel                opcode = 248
	opBranch               opcode = 249
	opBranchConditional    opcode = 250
	opReturn               opcode = 253
)

// The instructions of the set GLSL.std.450.
const (
	glslRoundEven = 2
	glslFAbs      = 4
	glslCeil      = 9
	glslSqrt      = 31
	glslUMin      = 38
	glslSMin      = 39
	glslUMax      = 41
	glslSMax      = 42
	glslFma       = 50
	glslNMin      = 79
	glslNMax      = 80
)

// Operands, each with its kind as a prefix.
const (
	magicNumber = 0x07230203
	version     = 0x00010500 // which Vulkan 1.2 takes

	capabilityShader                         = 1
	capabilityFloat64                        = 10
	capabilityInt64                          = 11
	capabilityInt64Atomics                   = 12
	capabilityStorageBuffer8BitAccess        = 4448
	capabilitySignedZeroInfNanPreserve       = 4466
	capabilityPhysicalStorageBufferAddresses = 5347

	addressingPhysicalStorageBuffer64 = 5348
	memoryGLSL450                     = 1
	modelGLCompute                    = 5
	modeLocalSize                     = 17
	modeSignedZeroInfNanPreserve      = 4461

	storageInput                 = 1
	storageWorkgroup             = 4
	storageFunction              = 7
	storagePushConstant          = 9
	storagePhysicalStorageBuffer = 5349

	decorationSpecID        = 1
	decorationBlock         = 2
	decorationBuiltIn       = 11
	decorationNonWritable   = 24
	decorationOffset        = 35
	decorationNoContraction = 42

	builtInWorkgroupID       = 26
	builtInLocalInvocationID = 27

	scopeDevice              = 1
	scopeWorkgroup           = 2
	semanticsRelaxed         = 0
	semanticsAcquireRelease  = 0x8
	semanticsUniformMemory   = 0x40
	semanticsWorkgroupMemory = 0x100

	accessAligned  = 0x2
	controlNone    = 0
	loopUnroll     = 1
	loopDontUnroll = 2
)
