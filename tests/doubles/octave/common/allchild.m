function handles = allchild(root)
    assert(root == 0);
    handles = double_figures(find(getenv('DOUBLE_FIGURES') ~= 'd'));
end
