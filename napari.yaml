name: napari-mfish
# napari names a dock by this in its menu, and by `name` in Python. If they differ, a panel can open twice.
display_name: napari-mfish
categories: [Annotation, Segmentation]
contributions:
  commands:
    - {id: napari-mfish.read, title: Open an M-FISH spread, python_name: "napari_mfish.gui.spread.reader:get_reader"}
    - {id: napari-mfish.karyotype, title: Karyotype a spread, python_name: "napari_mfish.gui.entries:SpreadPanel"}
    - {id: napari-mfish.compare, title: Compare solvers, python_name: "napari_mfish.gui.entries:ComparePanel"}
    - {id: napari-mfish.embryos, title: Annotate fly embryos, python_name: "napari_mfish.gui.entries:EmbryoPanel"}
    - {id: napari-mfish.simulated, title: Simulated spread, python_name: "napari_mfish.gui.entries:simulated_spread"}
    - {id: napari-mfish.vysis_male, title: Vysis spread, python_name: "napari_mfish.gui.entries:vysis_male"}
    - {id: napari-mfish.vysis_translocation, title: Vysis translocation, python_name: "napari_mfish.gui.entries:vysis_translocation"}
    - {id: napari-mfish.asi_male, title: ASI spread, python_name: "napari_mfish.gui.entries:asi_male"}
    - {id: napari-mfish.psi_male, title: PSI spread, python_name: "napari_mfish.gui.entries:psi_male"}
    - {id: napari-mfish.simulated_embryo, title: Simulated embryo, python_name: "napari_mfish.gui.entries:simulated_embryo"}
    - {id: napari-mfish.real_embryos, title: Real embryos, python_name: "napari_mfish.gui.entries:real_embryos"}
  readers:
    - {command: napari-mfish.read, filename_patterns: ["*.tif", "*.tiff", "*.png", "*.bmp", "*.jpg", "*.jpeg", "*.czi", "*.nd2", "*.lif", "result.json"], accepts_directories: true}
  widgets:
    - {command: napari-mfish.karyotype, display_name: Karyotype}
    - {command: napari-mfish.compare, display_name: Compare}
    - {command: napari-mfish.embryos, display_name: Embryos}
  sample_data:
    - {key: spread, display_name: "Simulated spread, t(9;22)", command: napari-mfish.simulated}
    - {key: V1302XY, display_name: "Real spread: Vysis kit, normal male (download)", command: napari-mfish.vysis_male}
    - {key: V240452, display_name: "Real spread: Vysis kit, t(4;9) (download)", command: napari-mfish.vysis_translocation}
    - {key: A0102XY, display_name: "Real spread: ASI kit, normal male (download)", command: napari-mfish.asi_male}
    - {key: P0801XY, display_name: "Real spread: PSI kit, normal male (download)", command: napari-mfish.psi_male}
    - {key: embryo, display_name: Simulated embryo, command: napari-mfish.simulated_embryo}
    - {key: bdgp, display_name: Real embryos (download), command: napari-mfish.real_embryos}
  menus:
    napari/layers/classify:
      - command: napari-mfish.karyotype
      - command: napari-mfish.compare
      - command: napari-mfish.embryos
