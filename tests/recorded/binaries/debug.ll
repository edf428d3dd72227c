; ModuleID = 'tests/inputs/debug/kernels.cu'
source_filename = "tests/inputs/debug/kernels.cu"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

%struct.Params = type <{ %struct.Base, i16, %union.anon, %"struct.geo::Vec", [2 x [3 x float]], ptr, i8, [7 x i8] }>
%struct.Base = type { i16 }
%union.anon = type { float }
%"struct.geo::Vec" = type { double, double, double }
%struct.List = type { ptr, %struct.Packed }
%struct.Packed = type <{ i8, [10 x i8], double }>
%class.anon = type <{ ptr, double, i8, [7 x i8] }>

$_Z5applyIZ3runPfdcEUlisE_JisEEvT_DpT0_ = comdat any

@__hip_cuid_c36063076f4dd19a = addrspace(1) global i8 0
@llvm.compiler.used = appending addrspace(1) global [1 x ptr] [ptr addrspacecast (ptr addrspace(1) @__hip_cuid_c36063076f4dd19a to ptr)], section "llvm.metadata"

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write)
define protected amdgpu_kernel void @_Z5plainb6ParamsPfm(i1 noundef %0, ptr addrspace(4) noundef readonly byref(%struct.Params) align 8 captures(none) %1, ptr addrspace(1) noundef writeonly captures(none) initializes((0, 4)) %2, i64 noundef %3) local_unnamed_addr #0 !dbg !21 {
  %5 = load i16, ptr addrspace(4) %1, align 8, !amdgpu.noclobber !34
    #dbg_value(i1 %0, !70, !DIExpression(DW_OP_LLVM_convert, 1, DW_ATE_unsigned, DW_OP_LLVM_convert, 8, DW_ATE_unsigned, DW_OP_constu, 1, DW_OP_swap, DW_OP_xderef, DW_OP_stack_value), !74)
    #dbg_declare(ptr undef, !71, !DIExpression(DW_OP_constu, 1, DW_OP_swap, DW_OP_xderef), !75)
    #dbg_value(ptr addrspace(1) %2, !72, !DIExpression(DW_OP_constu, 1, DW_OP_swap, DW_OP_xderef), !74)
    #dbg_value(i64 %3, !73, !DIExpression(DW_OP_constu, 1, DW_OP_swap, DW_OP_xderef), !74)
  %6 = zext i1 %0 to i64, !dbg !76
  %7 = sext i16 %5 to i64, !dbg !77
  %8 = add i64 %3, %6, !dbg !78
  %9 = add i64 %8, %7, !dbg !79
  %10 = uitofp i64 %9 to float, !dbg !76
  store float %10, ptr addrspace(1) %2, align 4, !dbg !80, !tbaa !81
  ret void, !dbg !83
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write)
define protected amdgpu_kernel void @unmangled(i32 noundef %0, i16 %1, ptr addrspace(1) noundef writeonly captures(none) initializes((0, 8)) %2) local_unnamed_addr #0 !dbg !84 {
    #dbg_value(i32 %0, !89, !DIExpression(DW_OP_constu, 1, DW_OP_swap, DW_OP_xderef), !92)
    #dbg_declare(ptr undef, !90, !DIExpression(DW_OP_constu, 1, DW_OP_swap, DW_OP_xderef), !93)
    #dbg_value(ptr addrspace(1) %2, !91, !DIExpression(DW_OP_constu, 1, DW_OP_swap, DW_OP_xderef), !92)
  %4 = sext i16 %1 to i32, !dbg !94
  %5 = add nsw i32 %0, %4, !dbg !95
  %6 = sitofp i32 %5 to double, !dbg !96
  store double %6, ptr addrspace(1) %2, align 8, !dbg !97, !tbaa !98
  ret void, !dbg !100
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite)
define protected amdgpu_kernel void @_Z6linked4ListPS_4Mode(ptr addrspace(4) noundef readonly byref(%struct.List) align 8 captures(none) %0, ptr addrspace(1) noundef writeonly captures(none) initializes((0, 32)) %1, i8 noundef %2) local_unnamed_addr #1 !dbg !101 {
    #dbg_declare(ptr poison, !117, !DIExpression(DW_OP_constu, 1, DW_OP_swap, DW_OP_xderef), !120)
    #dbg_value(ptr addrspace(1) %1, !118, !DIExpression(DW_OP_constu, 1, DW_OP_swap, DW_OP_xderef), !121)
    #dbg_value(i8 %2, !119, !DIExpression(DW_OP_constu, 1, DW_OP_swap, DW_OP_xderef), !121)
  tail call void @llvm.memcpy.p1.p4.i64(ptr addrspace(1) noundef align 8 dereferenceable(32) %1, ptr addrspace(4) noundef align 8 dereferenceable(32) %0, i64 32, i1 false), !dbg !122, !tbaa.struct !123
  %4 = getelementptr inbounds nuw i8, ptr addrspace(1) %1, i64 8, !dbg !128
  store i8 %2, ptr addrspace(1) %4, align 8, !dbg !129, !tbaa !130
  ret void, !dbg !134
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(write, inaccessiblemem: none, target_mem0: none, target_mem1: none)
define amdgpu_kernel void @_Z5applyIZ3runPfdcEUlisE_JisEEvT_DpT0_(ptr addrspace(4) noundef readonly byref(%class.anon) align 8 captures(none) %0, i32 noundef %1, i16 noundef %2) local_unnamed_addr #2 comdat !dbg !135 {
  %4 = load ptr, ptr addrspace(4) %0, align 8
  %5 = addrspacecast ptr %4 to ptr addrspace(1)
  %6 = getelementptr inbounds nuw i8, ptr addrspace(4) %0, i64 8
  %7 = load double, ptr addrspace(4) %6, align 8
  %8 = getelementptr inbounds nuw i8, ptr addrspace(4) %0, i64 16
  %9 = load i8, ptr addrspace(4) %8, align 8
    #dbg_declare(ptr poison, !144, !DIExpression(DW_OP_constu, 1, DW_OP_swap, DW_OP_xderef), !153)
    #dbg_value(i32 %1, !145, !DIExpression(DW_OP_constu, 1, DW_OP_swap, DW_OP_xderef), !154)
    #dbg_value(i16 %2, !146, !DIExpression(DW_OP_constu, 1, DW_OP_swap, DW_OP_xderef), !154)
    #dbg_value(ptr poison, !155, !DIExpression(DW_OP_constu, 1, DW_OP_swap, DW_OP_xderef), !166)
    #dbg_value(i32 %1, !163, !DIExpression(DW_OP_constu, 1, DW_OP_swap, DW_OP_xderef), !166)
    #dbg_value(i16 %2, !164, !DIExpression(DW_OP_constu, 1, DW_OP_swap, DW_OP_xderef), !166)
  %10 = sitofp i8 %9 to double, !dbg !168
  %11 = fmul contract double %7, %10, !dbg !169
  %12 = sitofp i16 %2 to double, !dbg !170
  %13 = fadd contract double %11, %12, !dbg !171
  %14 = fptrunc contract double %13 to float, !dbg !172
  %15 = sext i32 %1 to i64, !dbg !173
  %16 = getelementptr inbounds float, ptr addrspace(1) %5, i64 %15, !dbg !173
  store float %14, ptr addrspace(1) %16, align 4, !dbg !174, !tbaa !81
  ret void, !dbg !175
}

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p1.p4.i64(ptr addrspace(1) noalias writeonly captures(none), ptr addrspace(4) noalias readonly captures(none), i64, i1 immarg) #3

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write) "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,1024" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx942" "target-features"="+16-bit-insts,+atomic-buffer-global-pk-add-f16-insts,+atomic-ds-pk-add-16-insts,+atomic-fadd-rtn-insts,+atomic-flat-pk-add-16-insts,+atomic-fmin-fmax-global-f64,+atomic-global-pk-add-bf16-inst,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dot1-insts,+dot10-insts,+dot2-insts,+dot3-insts,+dot4-insts,+dot5-insts,+dot6-insts,+dot7-insts,+dpp,+fp8-conversion-insts,+fp8-insts,+gfx8-insts,+gfx9-insts,+gfx90a-insts,+gfx940-insts,+lerp-inst,+mai-insts,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64,+xf32-insts" "uniform-work-group-size"="true" }
attributes #1 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite) "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,1024" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx942" "target-features"="+16-bit-insts,+atomic-buffer-global-pk-add-f16-insts,+atomic-ds-pk-add-16-insts,+atomic-fadd-rtn-insts,+atomic-flat-pk-add-16-insts,+atomic-fmin-fmax-global-f64,+atomic-global-pk-add-bf16-inst,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dot1-insts,+dot10-insts,+dot2-insts,+dot3-insts,+dot4-insts,+dot5-insts,+dot6-insts,+dot7-insts,+dpp,+fp8-conversion-insts,+fp8-insts,+gfx8-insts,+gfx9-insts,+gfx90a-insts,+gfx940-insts,+lerp-inst,+mai-insts,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64,+xf32-insts" "uniform-work-group-size"="true" }
attributes #2 = { mustprogress nofree norecurse nosync nounwind willreturn memory(write, inaccessiblemem: none, target_mem0: none, target_mem1: none) "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,1024" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx942" "target-features"="+16-bit-insts,+atomic-buffer-global-pk-add-f16-insts,+atomic-ds-pk-add-16-insts,+atomic-fadd-rtn-insts,+atomic-flat-pk-add-16-insts,+atomic-fmin-fmax-global-f64,+atomic-global-pk-add-bf16-inst,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dot1-insts,+dot10-insts,+dot2-insts,+dot3-insts,+dot4-insts,+dot5-insts,+dot6-insts,+dot7-insts,+dpp,+fp8-conversion-insts,+fp8-insts,+gfx8-insts,+gfx9-insts,+gfx90a-insts,+gfx940-insts,+lerp-inst,+mai-insts,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64,+xf32-insts" "uniform-work-group-size"="true" }
attributes #3 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!10, !11, !12, !13, !14, !15}
!llvm.ident = !{!16}
!llvm.errno.tbaa = !{!17}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, enums: !2, retainedTypes: !8, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "tests/inputs/debug/kernels.cu", directory: ".", checksumkind: CSK_MD5, checksum: "446b04e9f8ea56460286c9aa43c7bbda")
!2 = !{!3}
!3 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "Mode", file: !1, line: 7, baseType: !4, size: 8, flags: DIFlagEnumClass, elements: !5, identifier: "_ZTS4Mode")
!4 = !DIBasicType(name: "unsigned char", size: 8, encoding: DW_ATE_unsigned_char)
!5 = !{!6, !7}
!6 = !DIEnumerator(name: "A", value: 0, isUnsigned: true)
!7 = !DIEnumerator(name: "B", value: 1, isUnsigned: true)
!8 = !{!9}
!9 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
!10 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!11 = !{i32 1, !"amdgpu_printf_kind", !"hostcall"}
!12 = !{i32 7, !"Dwarf Version", i32 5}
!13 = !{i32 2, !"Debug Info Version", i32 3}
!14 = !{i32 1, !"wchar_size", i32 4}
!15 = !{i32 8, !"PIC Level", i32 2}
!16 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!17 = !{!18, !18, i64 0}
!18 = !{!"int", !19, i64 0}
!19 = !{!"omnipotent char", !20, i64 0}
!20 = !{!"Simple C++ TBAA"}
!21 = distinct !DISubprogram(name: "plain", linkageName: "_Z5plainb6ParamsPfm", scope: !1, file: !1, line: 20, type: !22, scopeLine: 20, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !69)
!22 = !DISubroutineType(types: !23)
!23 = !{null, !24, !25, !67, !68}
!24 = !DIBasicType(name: "bool", size: 8, encoding: DW_ATE_boolean)
!25 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Params", file: !1, line: 11, size: 576, flags: DIFlagTypePassByValue, elements: !26, identifier: "_ZTS6Params")
!26 = !{!27, !32, !35, !37, !39, !48, !58, !62, !65, !66}
!27 = !DIDerivedType(tag: DW_TAG_inheritance, scope: !25, baseType: !28, extraData: i32 0)
!28 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Base", file: !1, line: 9, size: 16, flags: DIFlagTypePassByValue, elements: !29, identifier: "_ZTS4Base")
!29 = !{!30}
!30 = !DIDerivedType(tag: DW_TAG_member, name: "id", scope: !28, file: !1, line: 9, baseType: !31, size: 16)
!31 = !DIBasicType(name: "short", size: 16, encoding: DW_ATE_signed)
!32 = !DIDerivedType(tag: DW_TAG_inheritance, scope: !25, baseType: !33, extraData: i32 0)
!33 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Empty", file: !1, line: 8, size: 8, flags: DIFlagTypePassByValue, elements: !34, identifier: "_ZTS5Empty")
!34 = !{}
!35 = !DIDerivedType(tag: DW_TAG_member, name: "flag", scope: !25, file: !1, line: 12, baseType: !36, size: 3, offset: 16, flags: DIFlagBitField, extraData: i64 16)
!36 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!37 = !DIDerivedType(tag: DW_TAG_member, name: "level", scope: !25, file: !1, line: 12, baseType: !38, size: 9, offset: 19, flags: DIFlagBitField, extraData: i64 16)
!38 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!39 = !DIDerivedType(tag: DW_TAG_member, scope: !25, file: !1, line: 13, baseType: !40, size: 32, offset: 32)
!40 = distinct !DICompositeType(tag: DW_TAG_union_type, scope: !25, file: !1, line: 13, size: 32, flags: DIFlagExportSymbols | DIFlagTypePassByValue, elements: !41, identifier: "_ZTSN6ParamsUt_E")
!41 = !{!42, !44}
!42 = !DIDerivedType(tag: DW_TAG_member, name: "f", scope: !40, file: !1, line: 13, baseType: !43, size: 32)
!43 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!44 = !DIDerivedType(tag: DW_TAG_member, name: "raw", scope: !40, file: !1, line: 13, baseType: !45, size: 24)
!45 = !DICompositeType(tag: DW_TAG_array_type, baseType: !9, size: 24, elements: !46)
!46 = !{!47}
!47 = !DISubrange(count: 3)
!48 = !DIDerivedType(tag: DW_TAG_member, name: "origin", scope: !25, file: !1, line: 14, baseType: !49, size: 192, offset: 64)
!49 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Vec<double>", scope: !50, file: !1, line: 10, size: 192, flags: DIFlagTypePassByValue, elements: !51, templateParams: !56, identifier: "_ZTSN3geo3VecIdEE")
!50 = !DINamespace(name: "geo", scope: null)
!51 = !{!52, !54, !55}
!52 = !DIDerivedType(tag: DW_TAG_member, name: "x", scope: !49, file: !1, line: 10, baseType: !53, size: 64)
!53 = !DIBasicType(name: "double", size: 64, encoding: DW_ATE_float)
!54 = !DIDerivedType(tag: DW_TAG_member, name: "y", scope: !49, file: !1, line: 10, baseType: !53, size: 64, offset: 64)
!55 = !DIDerivedType(tag: DW_TAG_member, name: "z", scope: !49, file: !1, line: 10, baseType: !53, size: 64, offset: 128)
!56 = !{!57}
!57 = !DITemplateTypeParameter(name: "T", type: !53)
!58 = !DIDerivedType(tag: DW_TAG_member, name: "m", scope: !25, file: !1, line: 15, baseType: !59, size: 192, offset: 256)
!59 = !DICompositeType(tag: DW_TAG_array_type, baseType: !43, size: 192, elements: !60)
!60 = !{!61, !47}
!61 = !DISubrange(count: 2)
!62 = !DIDerivedType(tag: DW_TAG_member, name: "rows", scope: !25, file: !1, line: 16, baseType: !63, size: 64, offset: 448)
!63 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !64, size: 64, dwarfAddressSpace: 1)
!64 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !38)
!65 = !DIDerivedType(tag: DW_TAG_member, name: "mode", scope: !25, file: !1, line: 17, baseType: !3, size: 8, offset: 512)
!66 = !DIDerivedType(tag: DW_TAG_variable, name: "unrelated", scope: !25, file: !1, line: 18, baseType: !38, flags: DIFlagStaticMember)
!67 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !43, size: 64, dwarfAddressSpace: 1)
!68 = !DIBasicType(name: "unsigned long", size: 64, encoding: DW_ATE_unsigned)
!69 = !{!70, !71, !72, !73}
!70 = !DILocalVariable(name: "on", arg: 1, scope: !21, file: !1, line: 20, type: !24)
!71 = !DILocalVariable(name: "params", arg: 2, scope: !21, file: !1, line: 20, type: !25)
!72 = !DILocalVariable(name: "out", arg: 3, scope: !21, file: !1, line: 20, type: !67)
!73 = !DILocalVariable(name: "n", arg: 4, scope: !21, file: !1, line: 20, type: !68)
!74 = !DILocation(line: 0, scope: !21)
!75 = !DILocation(line: 20, column: 39, scope: !21)
!76 = !DILocation(line: 20, column: 87, scope: !21)
!77 = !DILocation(line: 20, column: 92, scope: !21)
!78 = !DILocation(line: 20, column: 90, scope: !21)
!79 = !DILocation(line: 20, column: 102, scope: !21)
!80 = !DILocation(line: 20, column: 85, scope: !21)
!81 = !{!82, !82, i64 0}
!82 = !{!"float", !19, i64 0}
!83 = !DILocation(line: 20, column: 107, scope: !21)
!84 = distinct !DISubprogram(name: "unmangled", scope: !1, file: !1, line: 21, type: !85, scopeLine: 21, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !88)
!85 = !DISubroutineType(types: !86)
!86 = !{null, !38, !28, !87}
!87 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !53, size: 64, dwarfAddressSpace: 1)
!88 = !{!89, !90, !91}
!89 = !DILocalVariable(name: "count", arg: 1, scope: !84, file: !1, line: 21, type: !38)
!90 = !DILocalVariable(name: "base", arg: 2, scope: !84, file: !1, line: 21, type: !28)
!91 = !DILocalVariable(name: "out", arg: 3, scope: !84, file: !1, line: 21, type: !87)
!92 = !DILocation(line: 0, scope: !84)
!93 = !DILocation(line: 21, column: 54, scope: !84)
!94 = !DILocation(line: 21, column: 90, scope: !84)
!95 = !DILocation(line: 21, column: 88, scope: !84)
!96 = !DILocation(line: 21, column: 82, scope: !84)
!97 = !DILocation(line: 21, column: 80, scope: !84)
!98 = !{!99, !99, i64 0}
!99 = !{!"double", !19, i64 0}
!100 = !DILocation(line: 21, column: 99, scope: !84)
!101 = distinct !DISubprogram(name: "linked", linkageName: "_Z6linked4ListPS_4Mode", scope: !1, file: !1, line: 36, type: !102, scopeLine: 36, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !116)
!102 = !DISubroutineType(types: !103)
!103 = !{null, !104, !107, !3}
!104 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "List", file: !1, line: 35, size: 256, flags: DIFlagTypePassByValue, elements: !105, identifier: "_ZTS4List")
!105 = !{!106, !108}
!106 = !DIDerivedType(tag: DW_TAG_member, name: "next", scope: !104, file: !1, line: 35, baseType: !107, size: 64)
!107 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !104, size: 64, dwarfAddressSpace: 1)
!108 = !DIDerivedType(tag: DW_TAG_member, name: "packed", scope: !104, file: !1, line: 35, baseType: !109, size: 152, align: 8, offset: 64)
!109 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Packed", file: !1, line: 33, size: 152, align: 8, flags: DIFlagTypePassByValue, elements: !110, identifier: "_ZTS6Packed")
!110 = !{!111, !112, !113, !115}
!111 = !DIDerivedType(tag: DW_TAG_member, name: "tag", scope: !109, file: !1, line: 33, baseType: !9, size: 8)
!112 = !DIDerivedType(tag: DW_TAG_member, name: "wide", scope: !109, file: !1, line: 33, baseType: !36, size: 30, offset: 8, flags: DIFlagBitField, extraData: i64 8)
!113 = !DIDerivedType(tag: DW_TAG_member, name: "wider", scope: !109, file: !1, line: 33, baseType: !114, size: 50, offset: 38, flags: DIFlagBitField, extraData: i64 8)
!114 = !DIBasicType(name: "unsigned long long", size: 64, encoding: DW_ATE_unsigned)
!115 = !DIDerivedType(tag: DW_TAG_member, name: "value", scope: !109, file: !1, line: 33, baseType: !53, size: 64, offset: 88)
!116 = !{!117, !118, !119}
!117 = !DILocalVariable(name: "list", arg: 1, scope: !101, file: !1, line: 36, type: !104)
!118 = !DILocalVariable(name: "more", arg: 2, scope: !101, file: !1, line: 36, type: !107)
!119 = !DILocalVariable(name: "mode", arg: 3, scope: !101, file: !1, line: 36, type: !3)
!120 = !DILocation(line: 36, column: 29, scope: !101)
!121 = !DILocation(line: 0, scope: !101)
!122 = !DILocation(line: 36, column: 66, scope: !101)
!123 = !{i64 0, i64 8, !124, i64 8, i64 1, !127, i64 9, i64 10, !127, i64 19, i64 8, !98}
!124 = !{!125, !125, i64 0}
!125 = !{!"p1 _ZTS4List", !126, i64 0}
!126 = !{!"any pointer", !19, i64 0}
!127 = !{!19, !19, i64 0}
!128 = !DILocation(line: 36, column: 80, scope: !101)
!129 = !DILocation(line: 36, column: 91, scope: !101)
!130 = !{!131, !19, i64 8}
!131 = !{!"_ZTS4List", !125, i64 0, !132, i64 8}
!132 = !{!"_ZTS6Packed", !19, i64 0, !18, i64 1, !133, i64 4, !99, i64 11}
!133 = !{!"long long", !19, i64 0}
!134 = !DILocation(line: 36, column: 105, scope: !101)
!135 = distinct !DISubprogram(name: "apply<(lambda at tests/inputs/debug/kernels.cu:25:12), int, short>", linkageName: "_Z5applyIZ3runPfdcEUlisE_JisEEvT_DpT0_", scope: !1, file: !1, line: 22, type: !136, scopeLine: 22, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, templateParams: !147, retainedNodes: !143)
!136 = !DISubroutineType(types: !137)
!137 = !{null, !138, !38, !31}
!138 = distinct !DICompositeType(tag: DW_TAG_class_type, file: !1, line: 25, size: 192, flags: DIFlagTypePassByValue | DIFlagNonTrivial, elements: !139)
!139 = !{!140, !141, !142}
!140 = !DIDerivedType(tag: DW_TAG_member, name: "data", scope: !138, file: !1, line: 25, baseType: !67, size: 64)
!141 = !DIDerivedType(tag: DW_TAG_member, name: "scale", scope: !138, file: !1, line: 25, baseType: !53, size: 64, offset: 64)
!142 = !DIDerivedType(tag: DW_TAG_member, name: "tag", scope: !138, file: !1, line: 25, baseType: !9, size: 8, offset: 128)
!143 = !{!144, !145, !146}
!144 = !DILocalVariable(name: "f", arg: 1, scope: !135, file: !1, line: 22, type: !138)
!145 = !DILocalVariable(name: "args", arg: 2, scope: !135, file: !1, line: 22, type: !38)
!146 = !DILocalVariable(name: "args", arg: 3, scope: !135, file: !1, line: 22, type: !31)
!147 = !{!148, !149}
!148 = !DITemplateTypeParameter(name: "F", type: !138)
!149 = !DITemplateValueParameter(tag: DW_TAG_GNU_template_parameter_pack, name: "A", value: !150)
!150 = !{!151, !152}
!151 = !DITemplateTypeParameter(type: !38)
!152 = !DITemplateTypeParameter(type: !31)
!153 = !DILocation(line: 22, column: 56, scope: !135)
!154 = !DILocation(line: 0, scope: !135)
!155 = !DILocalVariable(name: "this", arg: 1, scope: !156, type: !165, flags: DIFlagArtificial | DIFlagObjectPointer)
!156 = distinct !DISubprogram(name: "operator()", linkageName: "_ZZ3runPfdcENKUlisE_clEis", scope: !138, file: !1, line: 25, type: !157, scopeLine: 25, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, declaration: !161, retainedNodes: !162)
!157 = !DISubroutineType(types: !158)
!158 = !{null, !159, !38, !31}
!159 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !160, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer, dwarfAddressSpace: 1)
!160 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !138)
!161 = !DISubprogram(name: "operator()", scope: !138, file: !1, line: 25, type: !157, scopeLine: 25, flags: DIFlagPublic | DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagOptimized)
!162 = !{!155, !163, !164}
!163 = !DILocalVariable(name: "i", arg: 2, scope: !156, file: !1, line: 25, type: !38)
!164 = !DILocalVariable(name: "j", arg: 3, scope: !156, file: !1, line: 25, type: !31)
!165 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !160, size: 64, dwarfAddressSpace: 1)
!166 = !DILocation(line: 0, scope: !156, inlinedAt: !167)
!167 = distinct !DILocation(line: 22, column: 72, scope: !135)
!168 = !DILocation(line: 25, column: 64, scope: !156, inlinedAt: !167)
!169 = !DILocation(line: 25, column: 62, scope: !156, inlinedAt: !167)
!170 = !DILocation(line: 25, column: 70, scope: !156, inlinedAt: !167)
!171 = !DILocation(line: 25, column: 68, scope: !156, inlinedAt: !167)
!172 = !DILocation(line: 25, column: 56, scope: !156, inlinedAt: !167)
!173 = !DILocation(line: 25, column: 46, scope: !156, inlinedAt: !167)
!174 = !DILocation(line: 25, column: 54, scope: !156, inlinedAt: !167)
!175 = !DILocation(line: 22, column: 84, scope: !135)
